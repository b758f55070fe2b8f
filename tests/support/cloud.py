"""An API in a dict, and a resource that mirrors its fields there."""

import itertools
from copy import deepcopy

import provisor as pv
from support.driver import Demo

THING = "demo_thing.it"
IMPORT = 'import {\nto = demo_thing.it\nid = "7"\n}\n'
LATE = 'resource "terraform_data" "late" { input = "%s" }\n'
"""`terraform_data.late.output` is unknown until this is applied."""


def thing(body="", name="a"):
    return f'resource "demo_thing" "it" {{\nname = "{name}"\n{body}\n}}\n'


class Cloud:
    """`reply` turns what is stored into what the API reports."""

    def __init__(self):
        self.objects, self.calls, self.serial = {}, [], itertools.count(1)
        self.reply = lambda stored: stored
        cloud = self

        class Fixed(pv.Resource[Demo], abstract=True):
            name: str
            id: str = pv.computed(identity=True)

            def create(self, ctx):
                self.id = cloud.new_id()
                cloud.save(self, "create")

            def read(self, ctx):
                if self.id not in cloud.objects:
                    raise pv.Gone
                for name, value in cloud.reply(deepcopy(cloud.objects[self.id])).items():
                    setattr(self, name, value)

            def delete(self, ctx):
                cloud.calls.append("delete")
                cloud.objects.pop(self.id, None)

        class Resource(Fixed, abstract=True):
            def update(self, ctx, old):
                cloud.save(self, "update")

        self.Fixed, self.Resource = Fixed, Resource

    def new_id(self):
        return str(next(self.serial))

    def save(self, resource, call):
        self.calls.append(call)
        fields = pv.as_dict(resource)
        self.objects[resource.id] = deepcopy({name: value for name, value in fields.items() if value is not pv.UNKNOWN})
        resource.read(None)

    @property
    def only(self):
        [stored] = self.objects.values()
        return stored
