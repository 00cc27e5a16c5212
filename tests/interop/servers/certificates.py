"""Throwaway certificates and logins for the test broker."""

import subprocess

from benchmarks.broker import java

USER, PASSWORD = "reader", "pass word;1"


def make(folder):
    def openssl(command):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)

    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for name in ("authority", "stranger"):
        openssl(f"{new} -subj /CN={name} -keyout {name}.key -out {name}.pem")
    for name in ("broker", "client"):
        signed = "-CA authority.pem -CAkey authority.key -addext subjectAltName=IP:127.0.0.1"
        openssl(f"{new} {signed} -subj /CN={name} -keyout {name}.key -out {name}.pem")
        openssl(f"pkcs12 -export -in {name}.pem -inkey {name}.key -out {name}.p12 -passout pass:secret")
    openssl("pkcs8 -topk8 -in client.key -out locked.key -passout pass:secret")
    store = ["-importcert", "-noprompt", "-file", "authority.pem", "-keystore", "trust.p12", "-storepass", "secret"]
    subprocess.run(java("sun.security.tools.keytool.Main", *store), cwd=folder, check=True, capture_output=True)
    return folder


def broker_settings(folder):
    """SSL asks for a client's certificate, and SASL_SSL for a login."""
    module = "org.apache.kafka.common.security.{}LoginModule required"
    return {
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.location": folder / "broker.p12",
        "ssl.keystore.password": "secret",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "authority.pem",
        "ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": f'{module.format("plain.Plain")} user_{USER}="{PASSWORD}";',
        "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": f"{module.format('scram.Scram')};",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": f"{module.format('scram.Scram')};",
    }
