//! TLS to a real PostgreSQL.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use crate::assert_holds;
use crate::support::Sandbox;
use crate::team::rig::{Cluster, Node};

/// It is for `localhost`, and signs itself.
fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::new(["localhost".into()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(rcgen::DnType::CommonName, "An authority");
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn use_certificate(cluster: &mut Cluster, certificate: &str, key: &KeyPair) {
    cluster.write("server.crt", certificate);
    cluster.write("server.key", key.serialize_pem());
    cluster.write("postgresql.auto.conf", "ssl = on");
    cluster.kill();
    cluster.run();
}

#[test]
fn sslmode_decides_what_is_checked() {
    let (host, mut cluster) = (Sandbox::new(), Cluster::start());
    let (ours, plain) = (authority(), cluster.url());
    host.write("our ca.pem", format!("\u{feff}{}", ours.pem().replace('\n', "\r\n")));
    host.write("other.pem", authority().pem());
    let url = |name: &str, options: &str| format!("{}?{options}", plain.replace("127.0.0.1", name));
    let refusal = |name, options| {
        host.refuse(
            &host.home(),
            &["serve", "--listen", "127.0.0.1:0", "--db", &url(name, options)],
        )
    };
    // Each node has a user of its own, since the connections of the last one may linger.
    let mut users = (1..).map(|number| format!("node{number}"));
    let mut is_encrypted = |cluster: &Cluster, name, options| {
        let (mut client, user) = (cluster.client(), users.next().unwrap());
        client.batch_execute(&format!("CREATE USER {user} SUPERUSER")).unwrap();
        let url = url(name, options).replace("team@", &format!("{user}@"));
        let _node = Node::start(&host, &["--db", &url]);
        let query = "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
                     WHERE usename = $1";
        client.query_one(query, &[&user]).unwrap().get::<_, bool>(0)
    };
    assert!(!is_encrypted(&cluster, "127.0.0.1", "sslmode=prefer"));
    assert_holds!(refusal("127.0.0.1", "sslmode=require"), "does not support TLS");

    let key = KeyPair::generate().unwrap();
    let issued = CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, &ours);
    use_certificate(&mut cluster, &issued.unwrap().pem(), &key);
    assert!(!is_encrypted(&cluster, "127.0.0.1", "sslmode=disable"));
    let fully = "sslmode=verify-full&sslrootcert=our%20ca.pem";
    for (name, options) in [
        ("127.0.0.1", ""),
        ("127.0.0.1", "sslmode=require"),
        ("127.0.0.1", "sslrootcert=our%20ca.pem&sslmode=verify-ca"),
        ("localhost", fully),
    ] {
        assert!(is_encrypted(&cluster, name, options), "{options}");
    }
    for (name, options) in [
        ("127.0.0.1", fully),
        ("localhost", "sslmode=verify-full"),
        ("localhost", "sslrootcert=system"),
        ("localhost", "sslmode=verify-ca&sslrootcert=other.pem"),
        ("localhost", "sslmode=require&sslrootcert=other.pem"),
    ] {
        assert_holds!(refusal(name, options), "invalid peer certificate");
    }

    use_certificate(&mut cluster, &ours.pem(), ours.key());
    assert!(is_encrypted(&cluster, "localhost", fully));
    assert_holds!(refusal("127.0.0.1", fully), "invalid peer certificate");
}
