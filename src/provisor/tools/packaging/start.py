"""The first Python that a built provider runs. Each package has a copy, with a call to `serve` added."""

import os
import site
import sys

_CERTIFICATE_FILES = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Arch
    "/etc/pki/tls/certs/ca-bundle.crt",  # Fedora, RHEL, Amazon Linux
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",  # macOS
)
_CERTIFICATE_FOLDER = "/etc/ssl/certs"


def trust_system_certificates() -> None:
    """A bundled OpenSSL looks for them where it was built. Setting SSL_CERT_FILE would reach subprocesses too."""
    import ssl

    from_environment = ssl.SSLContext.set_default_verify_paths

    def set_default_verify_paths(context: ssl.SSLContext) -> None:
        from_environment(context)
        if "SSL_CERT_FILE" not in os.environ and (file := next(filter(os.path.isfile, _CERTIFICATE_FILES), None)):
            context.load_verify_locations(cafile=file)
        if "SSL_CERT_DIR" not in os.environ:
            context.load_verify_locations(capath=_CERTIFICATE_FOLDER)

    ssl.SSLContext.set_default_verify_paths = set_default_verify_paths  # type: ignore[method-assign, assignment]


def serve(entry_point: str, packages: str, python_version: str) -> None:
    if (running := "{}.{}".format(*sys.version_info)) != python_version:
        # The CLI shows what it finds on stdout in place of the handshake.
        print(f"This provider needs Python {python_version}, but {sys.executable} is {running}.")
        sys.exit(1)
    here = os.path.dirname(os.path.abspath(__file__))
    site.setquit()  # Some libraries call the builtin `exit`.
    site.addsitedir(os.path.join(here, packages))
    module, _, attributes = entry_point.partition(":")
    __import__(module)
    plugin = sys.modules[module]
    for attribute in attributes.split("."):
        plugin = getattr(plugin, attribute)
    plugin(prepared=os.path.join(here, "prepared"))  # type: ignore[operator]
