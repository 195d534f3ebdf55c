//! The `http` input, against servers that misbehave on request.

use std::{
    io::Write,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use bulk_tests::{Answer, Asked, Outcome, Process, Sandbox, Web};
use flate2::{Compression, write};

/// Writes a job that prints the lines at `url`.
fn job(url: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    let parser = "{type: csv, delimiter: '|', columns: [{name: line, type: string}]}";
    let input = format!(
        "type: http, url: '{url}', retry_interval: 1, open_timeout: 0, parser: {parser}, {options}"
    );
    sandbox.write("job.yml", format!("in: {{{input}}}\nout: {{type: stdout}}"));
    sandbox
}

fn load(web: &Web, options: &str) -> Outcome {
    job(&format!("{}/data", web.url), options).bulk("run job.yml -l debug")
}

/// A server that answers with the request.
fn echo() -> Web {
    Web::start(|it| {
        Answer::new(200, format!("{} {}\n", it.line, String::from_utf8_lossy(&it.body)))
    })
}

fn lines(count: usize) -> String {
    (0..count).map(|number| format!("line {number}\n")).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = write::GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn requests_are_every_combination_of_parameters_for_every_page() {
    let options = "params: [{name: a, value: 'x{1,2}', expand: true}, {name: m, values: [é, 01]}, \
                   {name: b, values: [p, q], expand: true}], \
                   pager: {from_param: from, to_param: to, start: 1, step: 10, pages: 2}";
    let mut expected = String::new();
    for (a, b) in [(1, 'p'), (2, 'p'), (1, 'q'), (2, 'q')] {
        for page in ["from=1&to=10", "from=11&to=20"] {
            expected += &format!("GET /?k=v&a=x{a}&m=%C3%A9&m=01&b={b}&{page} \n");
        }
    }
    let web = echo();
    let outcome = job(&format!("{}/?k=v", web.url), options).bulk("run job.yml");
    assert_eq!(outcome.exits(0).stdout, expected);
}

#[test]
fn a_post_sends_a_form_or_a_body_in_its_charset() {
    let (web, latin) =
        (echo(), "request_headers: {content-type: 'text/plain; charset=ISO-8859-1'}");
    let form = load(&web, "method: POST, params: [{name: q, value: 東 &}], request_body: unused");
    assert_eq!(form.exits(0).stdout, "POST /data q=%E6%9D%B1+%26\n");
    assert_eq!(load(&web, "method: post, request_body: 東京").exits(0).stdout, "POST /data 東京\n");
    load(&web, &format!("method: post, request_body: é, {latin}")).exits(0);
    load(&web, &format!("method: post, request_body: 東, {latin}")).exits(78).says("charset");
    let asked = web.asked();
    assert_eq!(asked[0].header("content-type"), Some("application/x-www-form-urlencoded"));
    assert_eq!((asked.len(), &asked[2].body[..]), (3, &b"\xe9"[..]));
}

#[test]
fn only_what_is_temporary_is_retried_and_a_post_only_if_it_did_nothing() {
    for (method, status, exit, requests) in [
        ("get", 500, 0, 2),
        ("get", 429, 0, 2),
        ("get", 202, 0, 2),
        ("get", 204, 0, 1),
        ("get", 404, 78, 1),
        ("get", 401, 78, 1),
        ("get", 206, 78, 1),
        ("post", 201, 0, 1),
        ("post", 503, 0, 2),
        ("post", 500, 75, 1),
        ("post", 302, 78, 1),
    ] {
        let web = Web::start(move |asked| match asked.nth {
            0 => Answer::new(status, "").with("Location", "/other"),
            _ => Answer::new(200, "row\n"),
        });
        let outcome = load(&web, &format!("method: {method}"));
        assert_eq!((outcome.status, web.asked().len()), (exit, requests), "{method} {status}");
    }
    let web = Web::start(|_| Answer::new(503, ""));
    load(&web, "max_retries: 2").exits(75).says("503");
    assert_eq!(web.asked().len(), 3);
}

#[test]
fn a_silent_server_is_asked_again() {
    let web = Web::start(|asked| {
        thread::sleep(Duration::from_secs(if asked.nth == 0 { 100 } else { 0 }));
        Answer::new(200, "row\n")
    });
    assert_eq!(load(&web, "read_timeout: 300, max_retries: 12").exits(0).stdout, "row\n");
}

#[test]
fn headers_and_logins_follow_a_redirect_only_on_the_same_server() {
    let other = echo();
    let elsewhere = format!("{}/file", other.url);
    let web = Web::start(move |asked| {
        Answer::new(302, "").with("Location", if asked.nth == 0 { "moved" } else { &elsewhere })
    });
    let options =
        "request_headers: {X-Key: k, accept: text/csv}, basic_auth: {user: u, password: p}";
    assert_eq!(load(&web, options).exits(0).stdout, "GET /file \n");
    let sent = |asked: &Asked| {
        ["x-key", "accept", "authorization"].map(|it| asked.header(it).unwrap_or("-")).join(" ")
    };
    assert_eq!(sent(&web.asked()[1]), "k text/csv Basic dTpw");
    assert_eq!(sent(&other.asked()[0]), "- */* -");
    load(&Web::start(|_| Answer::new(307, "").with("Location", "/")), "")
        .exits(78)
        .says("10 times");
}

#[test]
fn no_secret_shows_in_the_log_or_the_state() {
    let refusing = Web::start(|asked| Answer::new(403, &*asked.line));
    let cut = Web::start(|_| Answer::new(200, "a|b\nrow\n").cut_after(2));
    let bad_rows = Web::start(|_| Answer::new(200, "a|b\n"));
    for (web, exit) in [(refusing, 78), (cut, 75), (bad_rows, 65)] {
        let url = web.url.replace("//", "//u:hunter%32@") + "/data?sig=hunter2";
        let options = "params: [{name: q, value: hunter2}], request_headers: {X-A: hunter2}";
        let sandbox = job(&url, options);
        let outcome = sandbox.bulk("run job.yml -l debug -r state.yml --report report.json");
        outcome.exits(exit).says(&format!("{}/data", web.url)).never_says("hunter");
        let files = sandbox.files("").into_iter().filter(|(name, _)| name != "job.yml");
        files.for_each(|(name, it)| {
            assert!(!String::from_utf8_lossy(&it).contains("hunter"), "{name}")
        });
        assert_eq!(web.asked()[0].header("authorization"), Some("Basic dTpodW50ZXIy"));
    }
}

#[test]
fn encoded_replies_are_decoded() {
    let mut zlib = write::ZlibEncoder::new(Vec::new(), Compression::fast());
    let zlib = zlib.write_all(b"row\n").and_then(|()| zlib.finish()).unwrap();
    let raw = zlib[2..zlib.len() - 4].to_vec();
    let encoded = |name: &'static str, bytes: Vec<u8>| {
        load(&Web::start(move |_| Answer::new(200, &*bytes).with("Content-Encoding", name)), "")
    };
    for (name, bytes) in [("gzip", gzip("row\n")), ("deflate", zlib.clone()), ("deflate", raw)] {
        assert_eq!(encoded(name, bytes).exits(0).stdout, "row\n");
    }
    encoded("gzip", gzip("row\n")[..14].into()).exits(65);
    encoded("deflate", zlib[..5].into()).exits(65);
    encoded("br", zlib).exits(78).says("\"br\"");
}

#[test]
fn a_broken_reply_goes_on_from_its_offset() {
    let web = Web::start(|asked| Answer::file(asked, lines(9000).as_bytes(), "v1").cut_after(9000));
    assert!(load(&web, "max_retries: 1").exits(0).stdout == lines(9000));
    assert_eq!(web.asked()[1].header("range"), Some("bytes=9000-"));
}

#[test]
fn a_server_that_sends_less_than_the_rest_is_asked_for_more() {
    let web = Web::start(|asked| {
        let text = lines(900);
        let range = asked.header("range").and_then(|it| it.strip_prefix("bytes="));
        let Some(first) = range.and_then(|it| it.trim_end_matches('-').parse::<usize>().ok())
        else {
            return Answer::file(asked, text.as_bytes(), "v1").cut_after(1000);
        };
        let end = text.len().min(first + 2000);
        let place = format!("bytes {first}-{}/{}", end - 1, text.len());
        Answer::new(206, &text[first..end]).with("Content-Range", &place).with("ETag", "\"v1\"")
    });
    assert!(load(&web, "max_retries: 1").exits(0).stdout == lines(900));
}

#[test]
fn a_broken_reply_without_ranges_is_read_again_and_given_once() {
    let web = Web::start(|asked| {
        let answer = Answer::new(200, gzip(&lines(9000))).with("Content-Encoding", "gzip");
        answer.cut_after([5000, 1000, usize::MAX][asked.nth])
    });
    assert!(load(&web, "").exits(0).stdout == lines(9000));
}

#[test]
fn two_versions_are_never_joined() {
    let version = |asked: &Asked| format!("{}\n{}", asked.nth, lines(100));
    let tagged = Web::start(move |asked| {
        Answer::file(asked, version(asked).as_bytes(), &asked.nth.to_string()).cut_after(500)
    });
    let untagged = Web::start(move |it| Answer::new(200, version(it)).cut_after(500 << it.nth));
    for web in [tagged, untagged] {
        load(&web, "").exits(75).says("changed while it was read");
    }
    let post = Web::start(|_| Answer::new(200, lines(100)).cut_after(500));
    load(&post, "method: post").exits(75).says("not sent again");
    assert_eq!(post.asked().len(), 1);
}

#[test]
fn a_last_page_that_has_a_next_stops_the_job() {
    let web = Web::start(|asked| {
        let relation = if asked.line.ends_with("=2") { "prev" } else { "next" };
        Answer::new(200, "row\n").with("Link", &format!("</data>; rel=\"{relation}\""))
    });
    load(&web, "pager: {from_param: p, pages: 2}").exits(65).says("`pager.pages`");
    load(&web, "pager: {from_param: p, pages: 2, partial: true}").exits(0);
    load(&web, "pager: {from_param: p, pages: 3}").exits(0);
}

#[test]
fn an_interval_keeps_the_requests_of_all_tasks_apart() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = times.clone();
    let web = Web::start(move |_| {
        noted.lock().unwrap().push(Instant::now());
        Answer::new(200, "row\n")
    });
    let sandbox = job(&web.url, "pager: {from_param: p, pages: 4}, request_interval: 40");
    sandbox.bulk("run job.yml --set 'out={type: \"null\"}' --set in.input_direct=false").exits(0);
    let times = times.lock().unwrap();
    assert_eq!(times.len(), 4);
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_millis(40)));
}

#[test]
fn parquet_is_read_by_ranges_or_downloaded_once() {
    let sandbox = crate::job_with(&[&crate::rows(1000)]);
    let output = "out={type: file, path: a.parquet, formatter: {type: parquet}}";
    sandbox.bulk(&format!("run job.yml --set '{output}'")).exits(0);
    let bytes = std::fs::read(sandbox.path("a.parquet")).unwrap();
    for has_ranges in [true, false] {
        let bytes = bytes.clone();
        let web = Web::start(move |asked| match has_ranges {
            true => Answer::file(asked, &bytes, "v1"),
            false => Answer::new(200, &*bytes),
        });
        let input =
            format!("{{type: http, path: '{}/a.parquet', parser: {{type: parquet}}}}", web.url);
        sandbox.write("job.yml", format!("in: {input}\nout: {{type: stdout}}"));
        assert!(sandbox.bulk("run job.yml").exits(0).stdout == crate::rows(1000));
        let asked = web.asked();
        assert_eq!(asked.len() > 1, has_ranges);
        assert!(asked[1..].iter().all(|asked| asked.header("range").is_some()));
    }
}

#[test]
fn guess_preview_check_and_copy_read_it() {
    let (web, sandbox) =
        (Web::start(|_| Answer::new(200, gzip("id;city\n1;Lyon\n"))), Sandbox::default());
    sandbox.write(
        "seed.yml",
        format!("in: {{type: http, url: '{}'}}\nout: {{type: stdout}}", web.url),
    );
    sandbox.bulk("guess seed.yml -o job.yml").exits(0);
    assert!(sandbox.bulk("preview job.yml").exits(0).stdout.contains("Lyon"));
    assert_eq!(sandbox.bulk("run job.yml").exits(0).stdout, "1,Lyon\n");
    assert!(sandbox.bulk("check job.yml").exits(0).stdout.contains("city"));
    let copied = sandbox.bulk(&format!("copy {}/export?token=hunter2 -", web.url)).exits(0);
    assert_eq!(copied.never_says("hunter2").stdout, "id,city\n1,Lyon\n");
}

#[test]
fn a_certificate_is_checked() {
    let keys = Sandbox::default();
    let web = Web::secure(&keys.path(""), |_| Answer::new(200, "row\n"));
    let sandbox = job(&web.url, "");
    let trusting = |authority| {
        let mut command = sandbox.command("run job.yml");
        Process::start(command.env("SSL_CERT_FILE", keys.path(authority))).finish()
    };
    assert_eq!(trusting("ca.pem").exits(0).stdout, "row\n");
    trusting("stranger.pem").exits(78).says("certificate");
}

#[test]
fn mistakes_in_the_options_are_found_before_any_request() {
    let web = echo();
    for (options, message) in [
        ("method: put", "get, post"),
        ("params: [{name: a}]", "`value` or `values`"),
        ("params: [{name: a, value: '{', expand: true}]", "has no }"),
        ("pager: {from_param: p, pages: 999999999999}", "100,000"),
        ("request_headers: {X-A: \"a\\r\\nX-B: b\"}", "line break"),
        ("request_headers: {'a b': c}", "header's name"),
    ] {
        load(&web, options).exits(78).says(message);
    }
    job("file:///a.csv", "").bulk("run job.yml").exits(78).says("http://");
    assert!(web.asked().is_empty());
}
