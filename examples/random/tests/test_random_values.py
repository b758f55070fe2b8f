"""What the values look like. tests/porting in the repository compares this provider with the Go one."""

import json
import re
import time
from base64 import b64decode, urlsafe_b64decode
from collections import Counter
from uuid import UUID

import bcrypt
import pytest
from random_provider.resources.password import Password

pytestmark = pytest.mark.provisor(cli=["terraform@1.15.5"])

EVERYTHING = """
resource "random_bytes" "a" { length = 33 }
resource "random_id" "a" {
  byte_length = 2000
  prefix      = "web-"
}
resource "random_integer" "a" {
  count = 60
  min   = -1
  max   = 1
}
resource "random_password" "a" { length = 80 }
resource "random_pet" "a" {
  length    = 3
  prefix    = "my"
  separator = "_"
}
resource "random_shuffle" "a" {
  input        = ["a", "b", "c"]
  result_count = 7
}
resource "random_string" "a" {
  length           = 200
  upper            = false
  number           = false
  min_upper        = 2
  min_special      = 150
  override_special = "é_"
}
resource "random_uuid" "a" {}
resource "random_uuid4" "a" {}
resource "random_uuid7" "a" {}
"""


@pytest.mark.provisor(launch=True)
def test_values_have_their_form(terraform):
    made = terraform.apply(EVERYTHING)

    assert b64decode(made["random_bytes.a"]["base64"]) == bytes.fromhex(made["random_bytes.a"]["hex"])
    assert len(made["random_bytes.a"]["hex"]) == 66
    data = urlsafe_b64decode(made["random_id.a"]["id"] + "==")
    assert made["random_id.a"]["hex"] == f"web-{data.hex()}"
    assert int(made["random_id.a"]["dec"][-9:]) == int.from_bytes(data) % 10**9
    assert {made[f"random_integer.a[{index}]"]["result"] for index in range(60)} == {-1, 0, 1}
    password = made["random_password.a"]
    assert len(password["result"]) == 80
    assert bcrypt.checkpw(password["result"][:72].encode(), password["bcrypt_hash"].encode())
    assert re.fullmatch(r"my(_[a-z]+){3}", made["random_pet.a"]["id"])
    assert sorted(Counter(made["random_shuffle.a"]["result"]).values()) == [2, 2, 3]
    text = made["random_string.a"]["result"]
    assert re.fullmatch(r"[a-zA-Zé_]{200}", text)
    assert len(re.findall("[A-Z]", text)) == 2
    assert len(re.findall("[é_]", text)) >= 150
    assert str(UUID(made["random_uuid.a"]["result"])) == made["random_uuid.a"]["id"]
    assert [UUID(made[f"random_uuid{version}.a"]["id"]).version for version in (4, 7)] == [4, 7]
    assert (UUID(made["random_uuid7.a"]["id"]).int >> 80) / 1000 == pytest.approx(time.time(), abs=60)


@pytest.mark.provisor(cli=["terraform@1.15.5", "tofu@1.11.5"])
def test_ephemeral_values_are_usable_and_not_stored(terraform):
    def config(digits):
        return f"""
        ephemeral "random_password" "a" {{
          length      = 12
          min_numeric = 12
          lifecycle {{
            postcondition {{
              condition     = can(regex("^[0-9]{{{digits}}}$", self.result)) && startswith(self.bcrypt_hash, "$2a$10$")
              error_message = "Wrong password."
            }}
          }}
        }}
        ephemeral "random_bytes" "a" {{
          length = 6
          lifecycle {{
            postcondition {{
              condition     = length(self.hex) == {digits} && length(self.base64) == 8
              error_message = "Wrong bytes."
            }}
          }}
        }}
        """

    assert "bcrypt_hash" not in json.dumps(terraform.apply(config(12), settles=False).state)
    failed = terraform.plan(config(13), fails=True)
    assert "Wrong password." in failed.error
    assert "Wrong bytes." in failed.error


def test_an_unknown_setting_reaches_its_old_name(terraform):
    made = terraform.apply("""
        resource "terraform_data" "off" { input = false }
        resource "random_string" "a" {
          length  = 4
          numeric = terraform_data.off.output
        }
    """)
    assert {"number", "numeric"} <= made.unknown["random_string.a"]
    assert made["random_string.a"]["number"] is False


def test_mistakes_are_explained(terraform):
    failed = terraform.validate(
        {
            "resource": {
                "random_string": {"a": {"length": 4, "number": True, "numeric": False}},
                "random_integer": {"a": {"min": 2, "max": 1}, "b": {"min": -(2**63), "max": 5, "seed": "s"}},
            }
        },
        fails=True,
    )
    summaries = {"number and numeric disagree", "The range is empty", "The range is too wide for a seed"}
    assert {error.summary for error in failed.errors} == summaries


@pytest.mark.parametrize("address", ["random_bytes.a", "random_id.a", "random_integer.a[0]", "random_uuid.a"])
def test_a_bad_import_id_is_explained(terraform, address):
    terraform.write(EVERYTHING)
    assert "Invalid import id" in terraform.import_(address, "1+2=3", fails=True).error


def test_an_upgrade_mends_the_hash_of_another_password():
    other = bcrypt.hashpw(b"other", bcrypt.gensalt(4)).decode()
    assert Password.mend_hash({"result": "other", "bcrypt_hash": other})["bcrypt_hash"] == other
    assert bcrypt.checkpw(b"mine", Password.mend_hash({"result": "mine", "bcrypt_hash": other})["bcrypt_hash"].encode())
