"""A certificate authority that lasts a day, and one server's certificate from it."""

from datetime import datetime, timedelta, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

_AUTHORITY = "CN=fairhop lab"


def issue(host, ca_file, key_store, password):
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    signs_certificates = x509.KeyUsage(*[False] * 5, True, True, False, False)
    authority = _sign(_AUTHORITY, ca_key, ca_key, signs_certificates)
    server = _sign(f"CN={host}", key, ca_key, x509.SubjectAlternativeName([x509.DNSName(host)]))
    ca_file.write_bytes(authority.public_bytes(serialization.Encoding.PEM))
    locked = serialization.BestAvailableEncryption(password.encode())
    key_store.write_bytes(pkcs12.serialize_key_and_certificates(b"lab", key, server, None, locked))


def _sign(subject, key, ca_key, purpose):
    now = datetime.now(timezone.utc)
    builder = x509.CertificateBuilder(
        issuer_name=x509.Name.from_rfc4514_string(_AUTHORITY),
        subject_name=x509.Name.from_rfc4514_string(subject),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(hours=1),
        not_valid_after=now + timedelta(days=1),
    )
    # Python 3.13 and later insist on all of these.
    return (
        builder.add_extension(x509.BasicConstraints(key is ca_key, None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), False
        )
        .add_extension(purpose, critical=False)
        .sign(ca_key, hashes.SHA256())
    )
