//! Throughput, set-up time and growth on repeated openers: `cargo bench -p eddy-redact`.
//!
//! Files or folders given after `--` are measured in place of this workspace's code and documents.

#![expect(clippy::print_stdout)]

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs, io};

use eddy_redact::Redactor;

const OPENERS: &[&str] = &[
    "password=",
    "password=\"",
    "password: (",
    "token is ",
    "secret_",
    "-----BEGIN PRIVATE KEY-----\n",
    "-----END PRIVATE KEY-----\n",
    "https://a:",
    "sk-",
    "eyJ-",
    "mysql -p ",
    "Cookie: a=",
    "data:\n ",
    "\\",
    "%25",
    ":5432:*",
    "word\x1b[0m",
    "\x1b[0m",
    "login(",
    "fill('password', ",
    "secret set a ",
    "密码 ",
    "a@b.cc ",
    "$ echo $TOKEN\n",
    "password=otter417 ",
];

fn main() -> io::Result<()> {
    let start = Instant::now();
    let redactor = Redactor::new();
    black_box(redactor.redact("why does login fail with DB_PASSWORD=hunter22 set?"));
    println!("set-up and first prompt   {:8.1} µs", start.elapsed().as_secs_f64() * 1e6);

    let fields = ["src/main.rs", "cargo test", "ok", "Fix the flaky login test"];
    let seconds = best(|| {
        fields.iter().cycle().take(10_000).for_each(|field| drop(black_box(redactor.redact(field))))
    });
    println!("short field               {:8.1} ns", seconds * 1e9 / 10_000.0);

    let mut roots: Vec<PathBuf> =
        env::args().skip(1).filter(|arg| arg != "--bench").map(Into::into).collect();
    if roots.is_empty() {
        roots = ["..", "../../docs"]
            .map(|path| Path::new(env!("CARGO_MANIFEST_DIR")).join(path))
            .into();
    }
    for root in roots {
        let mut texts = Vec::new();
        read_texts(&root, &mut texts)?;
        let megabytes = texts.iter().map(String::len).sum::<usize>() as f64 / 1e6;
        let mut hits = 0;
        let seconds = texts.iter().map(|text| {
            hits += redactor.find(text).len();
            best(|| drop(black_box(redactor.redact(text))))
        });
        let speed = megabytes / seconds.sum::<f64>();
        println!("{}: {megabytes:.1} MB, {speed:.0} MB/s, {hits} findings", root.display());
    }

    println!("\nrepeated opener                     MB/s at 32 kB at 512 kB");
    for opener in OPENERS {
        let [small, large] = [32 << 10, 512 << 10].map(|size| {
            let text = opener.repeat(size / opener.len());
            text.len() as f64 / 1e6 / best(|| drop(black_box(redactor.redact(&text))))
        });
        println!("{:34} {small:14.0} {large:9.0}", format!("{opener:?}"));
    }
    Ok(())
}

/// The fastest of a few runs, in seconds, which other work on the machine disturbs least.
fn best(mut work: impl FnMut()) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..5).map(timed).fold(f64::INFINITY, f64::min)
}

fn read_texts(path: &Path, texts: &mut Vec<String>) -> io::Result<()> {
    let is_wanted =
        |extension| ["rs", "py", "js", "md", "txt"].iter().any(|known| extension == *known);
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            read_texts(&entry?.path(), texts)?;
        }
    } else if path.extension().is_some_and(is_wanted) {
        texts.extend(String::from_utf8(fs::read(path)?));
    }
    Ok(())
}
