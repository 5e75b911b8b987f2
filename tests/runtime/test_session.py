import json
import os
import subprocess
import sys

SCRIPT = """
import json, os, sys
import onoma

seen = []
def note(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(note)
found = [entity.text for entity in onoma.load(sys.argv[1]).tag(sys.argv[2]).entities]
print(json.dumps([found, seen, "numba.np.linalg" in sys.modules]))
"""


def test_a_new_process_tags_with_no_telemetry_and_no_compiler(model, model_folder):
    text = "张伟住在北京。"
    expected = [entity.text for entity in model.tag(text).entities]  # Fills the compiler's cache.
    environment = {name: v for name, v in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", SCRIPT, model_folder, text]
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert json.loads(output) == [expected, ["1"], False]
