from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Identifier

from provisor.testing import check_resource

MAIN = (Path(__file__).parent.parent / "main.tf").read_text()
TERRAFORM = pytest.mark.provisor(cli="terraform@1.15.5")
HOSTILE = "a\"; DROP ROLE x; --' %s {} \\ \u00e9"
DATABASE = """
resource "postgres_role" "other" { name = "other" }
resource "postgres_database" "place" { name = "place" }
"""


@pytest.mark.provisor(launch=True)
def test_lifecycle_with_a_hostile_name(terraform, sql, server):
    variables, name = {"name": HOSTILE, "password": "first'pw"}, Identifier(HOSTILE)
    terraform.apply(MAIN, variables=variables)
    app = {"user": HOSTILE, "password": "first'pw", "dbname": HOSTILE}
    sql(SQL("CREATE TABLE {}.orders (id int)").format(name), **app)

    sql(SQL("ALTER ROLE {} CREATEDB").format(name))
    assert terraform.apply().actions == {"postgres_role.app": "update", 'postgres_grant.read["tables"]': "create"}
    sql(SQL("GRANT DELETE ON {}.orders TO {}").format(name, Identifier(HOSTILE + "_readers")), **app)
    assert terraform.apply().actions == {'postgres_grant.read["tables"]': "update"}

    terraform.apply(
        MAIN.replace("password_version = 1", "password_version = 2"), variables=variables | {"password": "second-pw"}
    )
    assert sql("SELECT current_user", **app | {"password": "second-pw"}) == [(HOSTILE,)]
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        sql("SELECT 1", **app)
    assert "second-pw" not in terraform.state_file.read_text() + server[1].read_text()

    terraform.destroy()
    assert sql("SELECT rolname FROM pg_roles WHERE rolname !~ '^pg_'") == [("postgres",)]


@pytest.mark.provisor(cli="tofu@1.11.5")
@pytest.mark.parametrize(
    ("kind", "examples"),
    [
        (
            "role",
            [
                'name = "ann"',
                'name = "bob"\nlogin = true\nconnection_limit = 3\nvalid_until = "2099-01-01T01:00:00+01:00"\n'
                'member_of = [postgres_role.other.name]\npassword = "x"\npassword_version = 1',
                'name = "bob"\ninherit = false',
            ],
        ),
        ("database", ['name = "one"', 'name = "two"\nowner = postgres_role.other.name\nconnection_limit = 2']),
        (
            "schema",
            [
                'database = postgres_database.place.name\nname = "one"',
                'database = postgres_database.place.name\nname = "two"\nowner = postgres_role.other.name',
            ],
        ),
        (
            "grant",
            [
                f"database = postgres_database.place.name\nrole = postgres_role.other.name\n{rest}"
                for rest in [
                    'on = "database"\nprivileges = ["create"]',
                    'on = "database"\nprivileges = ["CONNECT", "temporary"]',
                    'on = "schema"\nschema = "public"\nprivileges = ["usage"]',
                ]
            ],
        ),
    ],
)
def test_conforms(terraform, kind, examples):
    check_resource(terraform, f"postgres_{kind}", examples, setup=DATABASE)


def test_existing_objects_are_read_and_imported_but_never_taken(terraform, sql):
    sql("CREATE ROLE legacy LOGIN; GRANT CREATE ON DATABASE postgres TO legacy")
    assert terraform.apply('resource "postgres_role" "it" { name = "legacy" }', fails=True).state == {}
    result = terraform.apply("""
        data "postgres_role" "it" { name = "legacy" }
        import {
          to = postgres_role.it
          id = "legacy"
        }
        resource "postgres_role" "it" {
          name  = "legacy"
          login = true
        }
        import {
          to = postgres_grant.it
          id = "postgres/legacy/database"
        }
        resource "postgres_grant" "it" {
          database   = "postgres"
          role       = postgres_role.it.name
          on         = "database"
          privileges = ["CREATE"]
        }
    """)
    assert result.actions == {"postgres_role.it": "import", "postgres_grant.it": "import"}
    assert result["data.postgres_role.it"]["login"] is True


def test_bad_arguments_are_refused_before_any_statement(terraform):
    grant = {"database": "d" * 64, "role": "r", "on": "tables", "privileges": ["select; --"]}
    result = terraform.validate({"resource": {"postgres_grant": {"it": grant}}}, fails=True)
    assert all(text in result.error for text in ("1 to 63 bytes", "Set schema unless", "choose from SELECT"))


def test_a_blocked_statement_ends_at_its_timeout(terraform):
    config = 'resource "postgres_role" "it" {\nname = "busy"\nlogin = %s\ntimeouts { update = "300ms" }\n}'
    terraform.apply(config % "false")
    with psycopg.connect(dbname="postgres") as blocker:
        blocker.execute("ALTER ROLE busy NOLOGIN")
        assert "The update timed out after 0.3s" in terraform.apply(config % "true", fails=True).error


def test_a_temporary_login_configures_another_provider(terraform, sql):
    result = terraform.apply("""
        ephemeral "postgres_login" "it" { role = "postgres" }
        provider "postgres" {
          alias    = "temporary"
          user     = ephemeral.postgres_login.it.user
          password = ephemeral.postgres_login.it.password
        }
        resource "postgres_schema" "it" {
          provider = postgres.temporary
          database = "postgres"
          name     = "made"
        }
    """)
    assert result["postgres_schema.it"]["owner"] == "postgres"
    assert sql("SELECT rolname FROM pg_roles WHERE rolname ~ '^terraform_'") == []


@TERRAFORM
def test_roles_are_listed(terraform):
    terraform.apply(
        'resource "postgres_role" "it" {\ncount = 2\nname = "team_${count.index}"\nlogin = count.index == 1\n}'
    )
    found = terraform.query(
        'list "postgres_role" "it" {\nprovider = postgres\ninclude_resource = true\nconfig { like = "team%" }\n}'
    ).found
    assert [(role["display_name"], role["resource_object"]["login"]) for role in found] == [
        ("team_0", False),
        ("team_1", True),
    ]


@TERRAFORM
def test_analyze(terraform, sql):
    terraform.apply(DATABASE)
    sql("CREATE TABLE numbers AS SELECT generate_series(1, 5)", dbname="place")
    action = 'action "postgres_analyze" "it" {\nconfig { database = "place" }\n}'
    assert (
        "Analyzing numbers (1 of 1)" in terraform.apply(DATABASE + action, "-invoke=action.postgres_analyze.it").output
    )
    assert sql("SELECT reltuples FROM pg_class WHERE relname = 'numbers'", dbname="place") == [(5,)]


def test_connection_uri(terraform):
    result = terraform.apply(
        'output "it" { value = provider::postgres::connection_uri("::1", 5, "a/b", "c@d", "e:f?") }'
    )
    expected = {"host": "::1", "port": "5", "dbname": "a/b", "user": "c@d", "password": "e:f?"}
    assert conninfo_to_dict(result.outputs["it"]) == expected
