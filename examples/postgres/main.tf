terraform {
  required_providers {
    postgres = { source = "example.com/provisor/postgres" }
  }
}

# The provider reads PGHOST, PGPORT, PGUSER and PGPASSWORD.

variable "name" {
  default = "shop"
}

variable "password" {
  ephemeral = true
  sensitive = true
}

resource "postgres_role" "readers" {
  name = "${var.name}_readers"
}

resource "postgres_role" "app" {
  name             = var.name
  login            = true
  password         = var.password
  password_version = 1
  member_of        = [postgres_role.readers.name]
}

resource "postgres_database" "app" {
  name     = var.name
  owner    = postgres_role.app.name
  encoding = "utf-8"
}

resource "postgres_schema" "app" {
  database      = postgres_database.app.name
  name          = var.name
  owner         = postgres_role.app.name
  drop_contents = true
}

resource "postgres_grant" "read" {
  for_each   = { schema = ["usage"], tables = ["select"] }
  database   = postgres_schema.app.database
  schema     = postgres_schema.app.name
  role       = postgres_role.readers.name
  on         = each.key
  privileges = each.value
}
