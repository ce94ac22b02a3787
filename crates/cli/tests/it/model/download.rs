//! `eddy model get`, against a hub on this machine, and against the real one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::{env, thread};

use eddy::{Eddy, Environment, HUB_MODELS, HubFile, HubModel};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use super::{furnished, tiny};
use crate::support::{Home, success};

/// Serves the tiny model's files at any path. Returns its address, and the paths that were asked for.
fn serve() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (record, asked) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let path = head[0].split(' ').nth(1).unwrap();
            let file =
                tiny::files(&tiny::SYNONYMS).into_iter().find(|(name, _)| path.ends_with(name));
            let (status, body) = file.map_or((404, Vec::new()), |(_, body)| (200, body));
            let head = format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n", body.len());
            // The test may have ended, and the client may refuse the rest.
            let _ = record.send(path.to_owned());
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    (address, asked)
}

fn load(home: &Home, mut variables: Vec<(String, String)>) -> Eddy {
    variables.push(("PATH".into(), env::var("PATH").unwrap()));
    home.configure("");
    Eddy::load(Environment::new(&home.path, variables, Timestamp::now, TimeZone::system)).unwrap()
}

#[test]
fn a_download_is_checked_and_switched_on_and_a_failed_one_changes_nothing() {
    let (home, (hub, asked)) = (furnished(), serve());
    let eddy = load(&home, vec![("HF_ENDPOINT".into(), format!("{hub}/"))]);
    let pinned = tiny::files(&tiny::SYNONYMS).map(|(name, content)| {
        let hex = Sha256::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
        (name, content.len() as u64, hex)
    });
    let files = pinned.each_ref().map(|(name, bytes, sha256): &(_, _, String)| HubFile {
        name,
        bytes: *bytes,
        sha256,
    });
    let model =
        HubModel { name: "tiny", repository: "a/b", languages: "", revision: "c0", files: &files };

    let mut reported = 0;
    let folder = eddy.get_model(&model, |bytes| reported = bytes).unwrap();
    assert_eq!(reported, model.bytes());
    eddy.get_model(&model, |_| ()).unwrap();
    let paths = files.map(|file| format!("/a/b/resolve/c0/{}", file.name));
    assert_eq!(Vec::from_iter(asked.try_iter()), paths);

    for (file, problem) in [
        (HubFile { sha256: files[0].sha256, ..files[2] }, "SHA-256"),
        (HubFile { bytes: 9, ..files[2] }, "SHA-256"),
        (HubFile { name: "absent", ..files[2] }, "404"),
    ] {
        let other = HubModel { name: "other", files: &[files[0], file], ..model };
        let error = eddy.get_model(&other, |_| ()).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    home.text(&["index"]);
    let status = home.json(&["model"]);
    assert_eq!([&status["name"], &status["path"]], ["tiny", folder.as_str()]);
    assert_eq!(home.found("bird"), ["pond"]);
    assert!(!home.data_dir().join("model.partial").exists());
}

#[test]
fn the_command_goes_by_the_proxy_and_the_offline_switch() {
    let (home, (server, asked)) = (Home::new(), serve());
    let get = |name, value: &str| {
        let mut command = home.command(&["model", "get"]);
        let output = command.env("HF_ENDPOINT", &server).env(name, value).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(get("HF_HUB_OFFLINE", "1").contains("HF_HUB_OFFLINE is set"));
    assert!(get("PATH", home.path.as_str()).contains("Install curl"));
    assert!(asked.try_recv().is_err());
    assert!(get("http_proxy", &server).contains("SHA-256"));
    // Only a proxy is asked for a whole address.
    assert!(asked.recv().unwrap().starts_with(&format!("{server}/sentence-transformers/")));
}

#[test]
#[ignore = "downloads 570 MB from Hugging Face"]
fn the_real_models_agree_with_their_reference() {
    let is_network = |name: &str| {
        ["HF_", "PROXY", "SSL_", "CURL_"].iter().any(|part| name.to_uppercase().contains(part))
    };
    let network = Vec::from_iter(env::vars().filter(|(name, _)| is_network(name)));
    let texts = ["Compiling takes forever", "My cat likes fish", "ビルドが遅い"];
    // The cosines with "The build is slow", in 32-bit floats and with the hub's own tokenizer.
    let references = [[0.665, 0.020, 0.025], [0.436, -0.044, 0.545]];
    for (model, reference) in HUB_MODELS.iter().zip(references) {
        let home = Home::new();
        let eddy = load(&home, Vec::new());
        super::save(&home, "build", [crate::support::prompt(texts[0])]);
        let mut get = home.command(&["model", "get", model.name]);
        success(get.envs(network.clone()).output().unwrap());
        assert_eq!(home.found("The build is slow"), ["build"]);
        let found = eddy.memory().unwrap().similarities("The build is slow", &texts).unwrap();
        let is_close = found.iter().zip(reference).all(|(a, b)| (a - b).abs() < 0.03);
        assert!(is_close, "{}: {found:?}", model.name);
    }
}
