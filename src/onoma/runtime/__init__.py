"""The model folder, and ONNX Runtime."""
