"""The cluster's key: one private file, which is every party's identity and the only one that it trusts."""

import os
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from distributed import Security

from heurika.errors import HeurikaError

KEY_VARIABLE = "HEURIKA_CLUSTER_KEY"


def key_path() -> Path:
    return Path(os.environ.get(KEY_VARIABLE) or Path.home() / ".config/heurika/cluster.pem")


def make_key_if_missing() -> None:
    path = key_path()
    if path.exists():
        return
    made = Security.temporary()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(made.tls_client_key + made.tls_client_cert)


def mutual_tls() -> Security:
    path = key_path()
    if not path.is_file():
        raise HeurikaError(
            f"A tls:// cluster needs its key, and {path} is missing. "
            f"Copy it from the scheduler's machine, or set {KEY_VARIABLE} to where it is."
        )
    if path.stat().st_mode & 0o077:
        raise HeurikaError(f"Other users could read the key and run code with it. Run: chmod 600 {path}")
    if not _is_current(path.read_bytes()):
        raise HeurikaError(
            f"The key {path} has expired or is damaged. "
            "Delete it, and copy the one that `heurika cluster start` then makes."
        )
    certificates = {f"tls_{role}_cert": str(path) for role in ("client", "scheduler", "worker")}
    keys = {f"tls_{role}_key": str(path) for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=str(path), **certificates, **keys)


def _is_current(key: bytes) -> bool:
    try:
        return datetime.now(UTC) < x509.load_pem_x509_certificate(key).not_valid_after_utc
    except ValueError:
        return False
