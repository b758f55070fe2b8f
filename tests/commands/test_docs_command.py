import re

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from provisor.tools.documentation import markdown
from provisor.tools.documentation.fields import bullets

EVERYTHING = '''
class Meta(pv.Object):
    team: str | None = pv.optional("Who owns the module.")

class Acme(pv.Provider, meta=Meta):
    """Manages Acme."""
    token: str = pv.required("API token.", env=["ACME_TOKEN", "TOKEN"], sensitive=True)
    password: str = pv.optional(default="LEAK", sensitive=True)

def shrinks(old, new):
    """A disk cannot shrink."""

def is_even(value):
    """Must be even."""

class Rule(pv.Object):
    """Lets traffic in."""
    name: str = pv.required(key=True)
    port: int = pv.optional(default=443, validators=[pv.between(1, 65535), is_even])

class Login(pv.Object):
    user: str = "LEAK"

class Owner(pv.Object):
    user: str = pv.optional(default=lambda: "LEAK")

class Server(pv.Resource[Acme], timeouts={"create": "30m"}, validators=[pv.at_most_one_of("class_", "expires")]):
    """A machine.

    It runs things.
    """
    zone: str = pv.optional(default=lambda: "LEAK", identity=True, replace=True)
    size: int = pv.required(replace=shrinks)
    class_: Literal["s", "m"] | None = pv.optional(name="class", deprecated="Use `size`.")
    slug: str | None = pv.optional(validators=[pv.matches("_[a-z]*_<b>*"), pv.conflicts_with("class_")])
    expires: datetime | None = pv.optional()
    tags: set[str] = pv.optional(default={"d", "a", "${c}", "`b"})
    labels: dict[str, int] = pv.optional(default={"a b": 1})
    secret: str | None = pv.write_only(trigger="secret_version")
    secret_version: int | None = pv.optional()
    login: Login = pv.optional(default=Login(), sensitive=True)
    owner: Owner = pv.optional(default=Owner())
    rule: list[Rule] = pv.block(min_items=1, max_items=4)
    id: str = pv.computed("Its id.", identity=True)
    def create(self, ctx): ...
    def read(self, ctx): ...
    def update(self, ctx, old): ...
    def delete(self, ctx): ...

lookup = pv.data_source(Server)

class Key(pv.Resource[Acme], deprecated="Use a token.", timeouts=True):
    bits: int
    id: str = pv.computed()
    def create(self, ctx): ...
    def import_id(self, ctx, id):
        """Import by `OWNER:NUMBER`."""

class Token(pv.Ephemeral[Acme]):
    value: str = pv.computed(sensitive=True)
    def open(self, ctx): ...

class Reboot(pv.Action[Acme]):
    hard: bool = False
    def invoke(self, ctx): ...

class Servers(pv.ListResource[Acme, Server]):
    prefix: str | None = pv.optional("Only these.")
    def search(self, ctx): ...

@pv.function
def pad(width: Annotated[int, "Columns.", pv.at_least(0)], *texts: str | None) -> list[Rule]:
    """Pads texts."""
'''
THING = "class Thing(pv.Resource[Acme]):\n    def create(self, ctx): ...\n"
HOSTILE = [
    'a: "b" #c\n---\nkey: [\n\n# Heading\n\nTitle\n===\n\n```python\nunclosed',
    "<script>alert(1)</script> <!-- ` {{ 7 * 7 }} {% raw %}\n\n[x]: http://example.com\n~~~\n- # deep\n> ---",
    "\x00\x1b[31m\u2028\ufffe \\",
]
parse = MarkdownIt("commonmark").parse


def written(sandbox):
    docs = sandbox.root / "docs"
    return {path.relative_to(docs).as_posix(): path.read_text("utf-8") for path in docs.rglob("*.md")}


def entry(page, name):
    """A field's list item, as the text that a reader sees."""
    item = re.search(rf"^- `{name}` .*\n(  .*\n)*", page, re.M)[0]
    return [shown(token) for token in parse(item) if token.type == "inline"]


def shown(token):
    return "".join(child.content for child in token.children)


def structure(page):
    """The headings, and everything else that could reach beyond a description."""
    tokens = parse(page)
    everything = [*tokens, *(child for token in tokens for child in token.children or ())]
    foreign = [token.content for token in everything if token.type in ("html_block", "html_inline", "hr")]
    return [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"], foreign


def test_pages_show_what_the_classes_know(sandbox):
    sandbox.define(EVERYTHING)
    sandbox.provisor("docs")
    pages = written(sandbox)
    assert set(pages) == {
        *("index.md", "resources/server.md", "resources/key.md", "data-sources/server.md", "functions/pad.md"),
        *("ephemeral-resources/token.md", "actions/reboot.md", "list-resources/server.md"),
    }
    assert [name for name, page in pages.items() if "LEAK" in page] == []

    index, server, key = pages["index.md"], pages["resources/server.md"], pages["resources/key.md"]
    assert entry(index, "token") == [
        "token (String, Sensitive) API token.",
        "Can be set with the environment variable ACME_TOKEN or TOKEN.",
    ]
    assert 'source = "provisor.invalid/test/acme"' in index and "Who owns the module." in index
    assert yaml.safe_load(server.split("---")[1]) == {
        "page_title": "acme_server Resource - terraform-provider-acme",
        "description": "A machine.",
    }
    expected = {
        "zone": ["Has a default, which the provider works out.", "Changing it replaces the resource."],
        "size": ["Must be a whole number.", "Some changes to it replace the resource. A disk cannot shrink."],
        "class": ["Deprecated. Use size.", 'Must be one of "s", "m".'],
        "slug": ["Must match the pattern _[a-z]*_<b>*.", "Conflicts with class."],
        "expires": ["Must be an RFC 3339 timestamp, such as 2030-01-02T15:04:05Z."],
        "tags": ['Defaults to ["$${c}", "`b", "a", "d"].'],
        "labels": ['Defaults to { "a b" = 1 }.', "Each element must be a whole number."],
        "secret": ["It is never stored in plan or state. Change secret_version to send a new value."],
        "login": ["Has a default, which is sensitive.", "See its nested schema."],
        "port": ["Defaults to 443.", "Must be a whole number.", "Must be between 1 and 65535.", "Must be even."],
    }
    assert {name: entry(server, name)[1:] for name in expected} == expected
    assert entry(server, "rule")[0] == "rule (Block List, Min: 1, Max: 4)"
    assert "Defaults to 30m." in entry(server, "create")[0]
    assert "- `class`: at most one must be set, with `expires`." in server
    assert "terraform import acme_server.example ZONE/ID" in server
    assert "- `zone` (String, Optional)\n- `id` (String, Required) Its id." in server
    for page in pages.values():
        assert sorted(re.findall(r"\]\(#(.*?)\)", page)) == sorted(re.findall(r'<a id="(.*?)"', page))

    assert "~> **Deprecated.** Use a token." in key and "Import by `OWNER:NUMBER`." in key
    assert [name for name in ("bits", "id", "timeouts", "create") if "replaces" in str(entry(key, name))] == ["bits"]
    assert "provider::acme::pad(width number, texts ...string) list(object(" in pages["functions/pad.md"]
    assert entry(pages["functions/pad.md"], "texts") == ["texts (String, Nullable, Variadic)"]
    assert entry(pages["actions/reboot.md"], "hard") == ["hard (Bool)", "Defaults to false."]

    sandbox.env["PYTHONHASHSEED"] = "7"
    sandbox.provisor("docs", "--check")


def test_examples_are_shown_as_they_are(sandbox):
    sandbox.define(EVERYTHING)
    text = "locals {\n  readme = <<EOT\n```\n# Héllo {{ x }}\n```\nEOT\n}\n"
    folder = sandbox.root / "examples/resources/acme_server"
    sandbox.write(folder / "import.sh", "terraform import acme_server.web east/7")
    sandbox.write(folder / "empty.tf", "\n")
    sandbox.write(folder / ".terraform.lock.hcl", "lock")
    sandbox.write("examples/resources/acme_sever/resource.tf", "")
    (folder / "resource.tf").write_text(text, "utf-8-sig", newline="\r\n")
    assert "no page shows examples/resources/acme_sever" in sandbox.provisor("docs")
    blocks = [token.content for token in parse(sandbox.read("docs/resources/server.md")) if token.type == "fence"]
    assert blocks[:-1] == [text, "terraform import acme_server.web east/7\n"]

    (folder / "resource.tf").write_text(text, "utf-16")
    assert "resource.tf is not UTF-8" in sandbox.provisor("docs", code=1)


def test_stale_pages_go_and_the_authors_stay(sandbox):
    sandbox.define(THING + "@pv.function\ndef one() -> int: ...")
    assert "- docs/resources/thing.md" in sandbox.provisor("docs", "--check", code=1)
    assert written(sandbox) == {}
    sandbox.provisor("docs")
    own = {"index.md": "Mine", "guides/start.md": sandbox.read("docs/index.md"), "resources/notes.md": "Mine too"}
    for name, text in own.items():
        sandbox.write(f"docs/{name}", text)
    thing = sandbox.root / "docs/resources/thing.md"
    thing.write_bytes(thing.read_bytes().replace(b"\n", b"\r\n"))  # As Git checks it out on Windows.
    assert "Kept your own docs/index.md" in sandbox.provisor("docs", "--check")

    sandbox.define(THING + "    name: str")
    before = written(sandbox)
    outdated = sandbox.provisor("docs", "--check", code=1)
    assert "- docs/resources/thing.md\n- docs/functions/one.md" in outdated
    assert written(sandbox) == before

    sandbox.provisor("docs")
    after = written(sandbox)
    assert "`name` (String)" in after.pop("resources/thing.md")
    assert after == own


def test_a_schema_mistake_leaves_the_pages_alone(sandbox):
    sandbox.define(THING)
    sandbox.provisor("docs")
    before = written(sandbox)
    sandbox.define(THING + "    name: str = pv.optional()")
    assert "Thing.name" in sandbox.provisor("docs", code=1)
    assert written(sandbox) == before


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_a_description_cannot_break_its_page(sandbox, text):
    sandbox.define(f"""
        class Thing(pv.Resource[Acme], deprecated={text!r}):
            {text!r}
            a: str = pv.required({text!r}, deprecated={text!r}, validators=[pv.matches("a", {text!r})])
            b: str = {text!r}
            def create(self, ctx): ...
    """)
    sandbox.provisor("docs")
    _, front_matter, body = sandbox.read("docs/resources/thing.md").split("---", 2)
    assert set(yaml.safe_load(front_matter)) == {"page_title", "description"}
    assert structure(body) == (["acme_thing (Resource)", "Schema", "Required", "Optional", "Import"], [])
    assert "49" not in body


def test_markdown_in_descriptions_works():
    text = "Use `<id>` or **[this](https://example.com)**:\n\n- one\n- two\n\n```hcl\n# <b>\n\na = 1\n```\n\nDone."
    assert markdown.prose(text) == text
    assert markdown.prose("Like so:\n\n    # <b>\n    a = 1") == "Like so:\n\n```\n# <b>\na = 1\n```"


PIECES = [*"\n\n\n\r\t `\\<>#-=*_~[]:()a&|", "```", "~~~", "    ", "---", "<b>", "<!--", "1. ", "- ", "\n\n", "\x85"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=300, deadline=None)
@given(texts)
@example("[a](`) <b> `")
def test_no_text_escapes_its_place(text):
    description = markdown.prose(text)
    items = bullets([f"x\n\n{description}", f"y {markdown.inline(text)}"])
    page = f"{description}\n\n## One\n\n{items}\n\n## Two"
    assert structure(page) == (["One", "Two"], [])
    words = " ".join(text.split())
    assert yaml.safe_load(markdown.yaml_string(text)) == words
    assert shown(parse(f"x{' ' * bool(words)}{markdown.plain(text)}")[1]) == f"x {words}".strip()
