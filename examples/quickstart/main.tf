terraform {
  required_providers {
    quickstart = { source = "example.com/provisor/quickstart" }
  }
}

provider "quickstart" {
  path = "notes.db"
}

resource "quickstart_note" "hello" {
  title = "Hello"
  body  = "Written by a provider in Python."
  tags  = ["demo", "python"]
  due   = "2030-01-02T09:00:00+01:00"
}

data "quickstart_note" "hello" {
  id = quickstart_note.hello.id
}

output "note" {
  value = "#${data.quickstart_note.hello.id} ${data.quickstart_note.hello.title}, due ${data.quickstart_note.hello.due}"
}
