import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode


def test_the_server_keeps_to_its_description(serving):
    client, headers = serving(key="sesame"), {"Authorization": "Bearer sesame"}
    schema = schemathesis.openapi.from_url(f"{client.base_url}/openapi.json")
    schema.validate()
    statuses = set()

    def check(case):
        statuses.add(case.call_and_validate(headers=headers).status_code)

    for result in schema.get_all_operations():
        operation = result.ok()
        for mode in GenerationMode if operation.method == "post" else [GenerationMode.POSITIVE]:
            cases = operation.as_strategy(generation_mode=mode)
            settings(max_examples=25)(given(cases)(lambda case: check(case)))()
    assert statuses >= {200, 422}
    texts = ["左手和脚疼", "北京大学", "2024年3月5日"]
    check(schema["/tag"]["POST"].Case(body={"texts": texts}, media_type="application/json"))
