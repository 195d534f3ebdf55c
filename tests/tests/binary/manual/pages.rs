//! What the commands of each page take for granted.

use std::env;

use bulk_tests::{Engine, checkout, install};

use super::Page;
use crate::{JOB, scaffold};

/// Makes a test for each page, which runs it after the function of that name.
macro_rules! pages {
    ($($prepare:ident: $name:literal,)*) => {
        pub const PREPARED: &[&str] = &[$($name),*];

        $(mod $prepare {
            #[test]
            fn runs() {
                let mut page = super::Page::new($name);
                super::$prepare(&mut page);
                page.run();
            }
        })*
    };
}

pages! {
    copy: "docs/copy.md",
    http: "docs/http.md",
    sftp: "docs/sftp.md",
    exactly_once: "docs/exactly-once.md",
    moving_from_embulk: "docs/moving-from-embulk.md",
    object_stores: "docs/object-stores.md",
    plugins: "docs/plugins.md",
    tables: "docs/tables.md",
}

fn http(page: &mut Page) {
    let web = bulk_tests::Web::start(|_| bulk_tests::Answer::new(200, "id\n1\n"));
    page.replace("https://example.com", &web.url);
    page.keep(web);
}

fn sftp(page: &mut Page) {
    let (home, client) = (bulk_tests::Sandbox::default(), page.sandbox.path(""));
    home.write("outgoing/sales_1.csv", "id\n1\n");
    home.shell("touch -d yesterday outgoing/sales_1.csv").exits(0);
    let server = bulk_tests::Sshd::start(&home.path(""), "");
    server.acquaint(&client);
    page.env("HOME", client);
    page.replace("app@partner.example.com", &format!("{}@127.0.0.1:{}", server.user, server.port));
    page.keep((server, home));
}

fn install_jq() {
    install(&["jq"], || std::path::Path::new("/usr/bin/jq").exists());
}

fn copy(page: &mut Page) {
    let port = page.database(Engine::Postgresql, "CREATE TABLE audit_log (id bigint)");
    page.replace("app:hunter2@db/shop", &format!("bulk:hunter2@127.0.0.1:{port}/cases"));
}

fn object_stores(page: &mut Page) {
    let bucket = crate::stores::buckets::Bucket::s3();
    bucket.put_with("orders/a.csv", "", b"1,kept\n");
    page.replace("shop", &bucket.name);
    for (name, value) in crate::stores::buckets::Bucket::variables(None) {
        page.env(name, value);
    }
    page.env("AWS_EC2_METADATA_DISABLED", "true");
}

fn exactly_once(page: &mut Page) {
    install_jq();
    page.write("job.yml", JOB);
    page.write("in/a.csv", "1,kept\n");
    page.write("in/b.csv", b"two,spelled\n3,caf\xe9\n");
    page.before("bulk run", "bulk run job.yml --max-rejects 2 --rejects rejects.jsonl");
    page.before("bulk run", "echo 2,repaired > in/b.csv");
    page.before("bulk run job.yml --rejects", "sed -i s/two/2/ repaired.csv");
}

fn moving_from_embulk(page: &mut Page) {
    page.write("job.yml", JOB);
    page.write("in/a.csv", "1,kept\n");
}

fn plugins(page: &mut Page) {
    page.keep(scaffold::BUILDS.lock());
    page.env("CHECKOUT", checkout());
    page.before(
        "bulk new parser",
        r#"mkdir cli; for it in Cargo.toml cli/Cargo.toml; do cp "$CHECKOUT/$it" $it; done"#,
    );
    env::vars_os().for_each(|(name, value)| page.env(name, value));
    page.env("CARGO_TARGET_DIR", scaffold::target_folder());
    page.env("CARGO_NET_OFFLINE", "true");
    // With the workspace's profile, it shares its dependencies with the other nested build.
    page.env("CARGO_PROFILE_DEV_DEBUG", "false");
}

fn tables(page: &mut Page) {
    page.database(
        Engine::Postgresql,
        "CREATE TABLE customers (id serial PRIMARY KEY, name text UNIQUE DEFAULT ''); \
         CREATE TABLE orders (id serial PRIMARY KEY, customer int REFERENCES customers); \
         INSERT INTO customers (name) VALUES ('a'), ('b'); \
         INSERT INTO orders (customer) VALUES (1), (1), (2)",
    );
}
