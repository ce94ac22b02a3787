//! `eddy browse` and the pager, in a real pseudo-terminal. `eddy-tui` tests what the browser shows.

use crate::support::Home;

#[test]
fn without_a_terminal_it_says_so() {
    let home = Home::new();
    let message = home.error(&["browse", "retry"], 1);
    assert!(message.contains("needs a terminal") && message.contains("eddy search"), "{message}");
    assert!(home.error(&["browse", "--json"], 2).contains("no JSON"));
}

#[cfg(unix)]
mod in_a_terminal {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use trajectory_format::Agent;

    use crate::support::terminal::Terminal;
    use crate::support::{APP, Home, chat, command, prompt, reply};

    /// Runs `line`, and then says how it ended and whether the terminal has its settings back.
    fn watched(home: &Home, line: &str) -> Terminal {
        let check = r#"[ "$(stty -g)" = "$before" ] && echo "restored after $code.""#;
        Terminal::run(home, &format!("before=$(stty -g); {line}; code=$?; {check}; read _"))
    }

    #[track_caller]
    fn assert_given_back(terminal: &mut Terminal, code: u8) {
        let screen = terminal.wait_for(&format!("restored after {code}.")).screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    }

    fn put_program(home: &Home, name: &str, script: &str) {
        let path = home.put(format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn has_colour(terminal: &Terminal) -> bool {
        let mut cells = (0..80).filter_map(|column| terminal.screen().cell(0, column));
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default)
    }

    #[test]
    fn it_searches_reads_copies_and_resumes() {
        let home = Home::new();
        let folder = home.put("上传/README", "").parent().unwrap().to_owned();
        let output = "\x1b]0;stolen title\x07\x1b[?1049l2 failed";
        let steps =
            [prompt("Why do 上传 time out?"), command("make test", output, 1), reply("&#27;c")];
        home.save(&chat(Agent::DEVIN, "calm-otter", folder.as_str(), 1, steps));
        home.save(&chat(Agent::DEVIN, "bold-heron", APP, 2, [prompt("Something else")]));
        put_program(&home, "devin", r#"echo "devin $* in $(basename "$(pwd -P)")"; exit 7"#);

        let mut terminal = watched(&home, "eddy browse");
        terminal.wait_for("2 conversations").send("上传").wait_for("1 conversation");
        assert!(terminal.screen().alternate_screen() && has_colour(&terminal));
        // A click on the first row, which is selected, opens it.
        terminal.send("\x1b[<0;5;4M").wait_for("2 failed").wait_for("match 1/1");
        terminal.resize(130, 30).wait_for("1 command · 1 failed");
        terminal.send("fc").wait_for("copy the command").send("r");
        assert_given_back(terminal.wait_for("devin --resume calm-otter in 上传"), 7);

        let printed = String::from_utf8_lossy(&terminal.printed);
        assert!(printed.contains("\x1b]52;c;bWFrZSB0ZXN0\x07"), "`make test` is copied");
        assert!(!printed.contains("stolen title") && !printed.contains("\x1bc"));
        assert_eq!(printed.matches("\x1b[?1049l").count(), 1);
    }

    #[test]
    fn the_demo_takes_words_filters_and_no_color() {
        let home = Home::new();
        let mut terminal = watched(&home, "NO_COLOR=1 eddy browse --demo --agent devin memory");
        terminal.wait_for("CI runs out of memory").wait_for("^G devin");
        assert!(!has_colour(&terminal));
        assert_given_back(terminal.send("\x03"), 0);
        assert!(!home.data_dir().exists());
    }

    #[test]
    fn a_signal_gives_the_terminal_back() {
        for signal in ["TERM", "INT", "HUP"] {
            let home = Home::new();
            let mut terminal = watched(&home, "sh -c 'echo $$ >pid; exec eddy browse'");
            terminal.wait_for("No conversations found.");
            let kill = format!("kill -{signal} $(cat pid)");
            let mut shell = std::process::Command::new("sh");
            assert!(shell.args(["-c", &kill]).current_dir(&home.path).status().unwrap().success());
            assert_given_back(&mut terminal, 0);
        }
    }

    #[test]
    fn show_pages_only_what_does_not_fit() {
        let home = Home::new();
        let lines: String = (1..=50).map(|line| format!("line {line}\n")).collect();
        home.save(&chat(Agent::DEVIN, "calm-otter", APP, 1, [prompt("Count"), reply(&lines)]));
        put_program(&home, "less", r#"echo "less $LESS$LESSCHARSET got $(grep -c 'line ') lines""#);
        for (line, expected) in [
            ("eddy show calm", "less -R utf-8 got 50 lines"),
            ("PAGER='sed s/line/row/' eddy show calm", "row 50"),
            ("PAGER= eddy show calm", "line 50"),
            ("PAGER=no-such-pager eddy show calm", "line 50"),
            ("eddy show calm --no-pager", "line 50"),
            ("eddy show calm | cat", "line 50"),
            ("eddy show calm --outline", "0 Count"),
        ] {
            assert_given_back(watched(&home, line).wait_for(expected), 0);
        }
    }
}
