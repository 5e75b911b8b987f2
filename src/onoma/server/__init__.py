"""A recognizer over HTTP, with a page. docs/serving.md describes it."""
