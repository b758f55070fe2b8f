import re

import pytest

NESTED = """
class Acme(pv.Provider):
    token: str = pv.required(env="ACME_TOKEN", sensitive=True)

class Login(pv.Object):
    user: str
    password: str = pv.required(sensitive=True)

class Pair(TypedDict):
    a: int

class Disk(pv.Object):
    login: Login

class Server(pv.Resource[Acme], version=2):
    size: int = 1
    login: Login | None = pv.optional()
    history: dict[str, list[Login]] = pv.computed()
    pair: Pair
    disk: list[Disk] = pv.block(max_items=4)
    id: str = pv.computed(identity=True)

    def create(self, ctx): ...

@pv.function
def join(glue: str, *parts: list[int]) -> str: ...
"""
ONLY_6 = """
class Rule(pv.Object):
    port: int = 443

class Wall(pv.Resource[Acme]):
    rules: list[Rule]

    def create(self, ctx): ...
"""


def unaligned(text):
    return re.sub(r"(?<=\S)  +", " | ", text)


def test_every_mistake_is_listed_at_once(sandbox):
    sandbox.define("""
        class One(pv.Resource[Acme]):
            a: str = pv.optional()
            b: int = pv.required(validators=[pv.length(1)])
            def create(self, ctx): ...

        class Two(pv.DataSource[Acme]):
            pass

        @pv.function
        def three(x) -> str: ...

        class Four(pv.DataSource[Acme], name="two"):
            def read(self, ctx): ...
    """)
    output = sandbox.provisor("check", code=1)
    assert "Two and Four are both the data source acme_two" in output
    mistakes = re.findall(r"^- ([\w.]+):", output, re.M)
    assert sorted(mistakes) == ["One.a", "One.b", "Two", "three.x"]


def test_the_wire_schema_explains_each_conversion(sandbox):
    sandbox.define(NESTED)
    assert unaligned(sandbox.provisor("check", "--schema")).splitlines() == [
        "provider acme",
        "  token | string | optional, sensitive",
        "    # optional, because ACME_TOKEN can supply it",
        "",
        "function join(glue string, parts ...list(number)) string",
        "",
        "resource acme_server (version 2)",
        "  size | number | optional, computed",
        "    # computed, because it has a default",
        "  login | nested single | optional",
        "    # protocol 5: becomes object({ password = string, user = string })",
        "    # protocol 5: sensitive as a whole, because of login.password",
        "    user | string | required",
        "    password | string | required, sensitive",
        "  history | map(list(object({ password = string, user = string }))) | computed, sensitive",
        "    # sensitive as a whole, because of history.password",
        "  pair | object({ a = number }) | required",
        "  disk | block list | at most 4",
        "    login | nested single | required",
        "      # protocol 5: becomes object({ password = string, user = string })",
        "      # protocol 5: sensitive as a whole, because of login.password",
        "      user | string | required",
        "      password | string | required, sensitive",
        "  id | string | computed",
        "  identity (version 0): id",
        "",
        "No mistakes in provisor.invalid/test/acme: 1 function, 1 resource.",
        "Protocols 5 and 6 can serve it.",
    ]


def test_a_provider_held_to_protocol_5_is_shown_in_it(sandbox):
    sandbox.define(NESTED, protocol=5)
    output = unaligned(sandbox.provisor("check", "--schema"))
    assert "  login | object({ password = string, user = string }) | optional, sensitive\n" in output
    assert "the only one offered" in output


def test_what_protocol_5_cannot_express_fails_only_if_it_is_the_only_one(sandbox):
    sandbox.define(ONLY_6)
    output = sandbox.provisor("check", "--schema")
    assert "# protocol 5: cannot be expressed" in output
    assert "protocol 5 cannot:\n- Wall.rules:" in output
    sandbox.define(ONLY_6, protocol=5)
    assert "- Wall.rules: protocol 5" in sandbox.provisor("check", code=1)


def test_a_name_that_differs_from_the_source_gets_a_warning_unless_it_was_given(sandbox):
    sandbox.define("class Cloud(pv.Provider): ...\nAcme = Cloud")
    assert 'Give the class name="acme"' in sandbox.provisor("check")
    sandbox.define('class Acme(pv.Provider, name="cloud"): ...')
    assert "Warning" not in sandbox.provisor("check")


@pytest.mark.parametrize(
    ("code", "cause"),
    [("import missing_sdk", "No module named 'missing_sdk'"), ("def f(:", "SyntaxError"), ("exit('no')", "SystemExit")],
)
def test_a_failed_import_names_its_cause_and_line(sandbox, code, cause):
    sandbox.define(code)
    output = sandbox.provisor("check", code=1)
    assert cause in output and re.search(r'parts\.py(:|", line )7', output)
