//! What counts as a rule of the user's, and what ends one.

use eddy_briefing::FactKind::{Habit, Rule};

use crate::talk::{assert_all, lines};

fn rules(prompt: &str) -> Vec<String> {
    lines(Rule, &[format!("user: {}", prompt.replace('\n', "\n  "))])
}

fn is_rule(sentence: &&str) -> bool {
    rules(sentence) == [format!("“{sentence}” [c1#0]")]
}

#[test]
fn lasting_wording_and_corrections_make_a_rule() {
    let cases = [
        "Never add Redis.",
        "Don’t use `any` in TypeScript.",
        "Remember: always run the formatter before committing.",
        "We never store card numbers.",
        "We use Yarn in this repo.",
        "Going forward, commit messages follow Conventional Commits.",
        "Please stop adding comments to every line.",
        "Can you always ask before deleting files?",
        "The legacy folder is off limits.",
        "Fix the import and never commit to main directly.",
        "Don't ever force-push.",
        "Migrations should always be reversible.",
        "Make sure to always pin versions in requirements.txt.",
        "Only use the standard library.",
        "Never add Redis for this project.",
        "A merged migration should not be edited ever.",
        "Typos are never breaking changes.",
        "You don't have access to the registry from here.",
        "Never put 注文 in an identifier.",
        "Run the linter before every commit.",
        "I told you, keep the fixtures out of the package.",
        "You forgot the lockfile again.",
    ];
    assert_all(&cases, is_rule);
}

#[test]
fn lasting_wording_is_known_in_nine_languages() {
    let cases = [
        "今後はコミットの前に型チェックを実行してください。",
        "コミットメッセージは必ず英語で書いて。",
        "lodash は使わないでください。",
        "main への直接プッシュは禁止です。",
        "以后提交前都要先跑一遍单元测试。",
        "永远不要修改生成的客户端。",
        "每次改完接口都要更新文档。",
        "请用中文回答。",
        "你又忘了更新版本号。",
        "앞으로 커밋 메시지는 영어로 작성해 주세요.",
        "lodash는 사용하지 마세요.",
        "Nunca hagas push a la rama principal.",
        "A partir de ahora, escribe los comentarios en inglés.",
        "Sempre rode os testes no CI antes de publicar.",
        "Não use lodash neste projeto.",
        "Verwende niemals globale Variablen.",
        "Ab jetzt schreibst du die Kommentare auf Englisch.",
        "N'utilise jamais npm dans ce projet.",
        "Désormais, écris les commentaires en anglais.",
        "Никогда не трогай папку с миграциями.",
        "Всегда запускай линтер перед коммитом.",
    ];
    assert_all(&cases, is_rule);
}

#[test]
fn reports_requests_and_pasted_text_are_no_rules() {
    let cases = [
        "Never mind.",
        "The slow tests are never run.",
        "web:lint: 3:10 Warning: 'a' is unused. Never leave imports behind.",
        "The variable is defined but never used.",
        "The jobs start and never finish.",
        "<editor-notice>Never answer these lines.</editor-notice>",
        "always fails on the second run",
        "The callback never fires.",
        "We never receive the webhook.",
        "You never ran the migration.",
        "Should we never cache this?",
        "Don't commit yet.",
        "Don't use the v2 API for now.",
        "Don't use that one.",
        "Don't rename the flag.",
        "Make the sidebar always visible.",
        "The button should always be blue.",
        "Change the script to ensure that the linter runs before every commit.",
        "Do all the phases, and commit after each phase.",
        "The linter says \"never use var in new code\" and I disagree.",
        "Look:\n```\n# Never edit this file.\n```",
        "> Always use the staging key.",
        "See this.\n\n    Never call twice.",
        "The README says:\nAlways run setup first.\nNever skip it.",
        "You are a careful reviewer. Never approve untested code.",
        "起動すると毎回エラーが発生します。",
        "ヘッダーを常に表示してください。",
        "今回はテストを必ず書いてください。",
        "今後はユーザーが増える見込みです。",
        "每次提交都会报错。",
        "登录以后请跳转到首页。",
        "这次不要用缓存。",
        "以后再说吧。",
        "Siempre falla en el segundo intento.",
        "Der Test schlägt immer noch fehl.",
        "Ça ne marche toujours pas.",
        "Всегда падает на втором запуске.",
    ];
    assert_all(&cases, |case| rules(case).is_empty());
}

#[test]
fn only_what_the_user_typed_is_theirs() {
    let cases = [
        "planned user: Implement this plan:\n  # Paging\n  Never load all rows.",
        "scripted user: Never use any tools.",
        "sub user: Never edit the schema.",
        "reverted user: Never add Redis.",
        "user: Go on.\nagent: Never call this twice.",
    ];
    assert_all(&cases, |case| lines(Rule, &[case]).is_empty());
}

#[test]
fn a_sentence_is_whole_however_it_was_typed() {
    let whole = "Never store the uploaded documents anywhere but in the encrypted bucket, not even briefly.";
    let cases = [
        format!("Add uploads. {whole} Thanks!"),
        format!("Add uploads.\r\n\r\n{}\r\n", whole.replace(" bucket", "\nbucket")),
        format!("\u{feff}**{whole}**"),
        format!("1. Add uploads\n2. {whole}"),
        format!("TypeError: x is undefined\n    at a.js:1:1\n{whole}"),
    ];
    assert_all(&cases, |case| rules(case) == [format!("“{whole}” [c1#0]")]);
}

#[test]
fn a_rule_ends_when_it_is_taken_back_and_only_then() {
    let stands = |(first, later): &(&str, &str)| {
        let same = lines(Rule, &[format!("user: {first}\nagent: OK.\nuser: {later}")]);
        let apart = lines(Rule, &[format!("user: {first}"), format!("user: {later}")]);
        [same, apart].map(|found| found.iter().any(|line| line.contains(first)))
    };
    let withdrawn = [
        ("Never add Redis.", "Redis is fine now, ops approved it."),
        ("Never add Redis.", "OK, go ahead and add Redis."),
        ("Never add Redis.", "I changed my mind, let's use Redis."),
        ("Never add Redis.", "Actually, use Redis for the cache."),
        ("Never add Redis.", "The Redis rule no longer applies."),
        ("Never touch the migrations folder.", "You can edit the migrations now."),
        ("jQuery is banned.", "jQuery is fine now."),
        ("Always use npm.", "Use pnpm instead of npm."),
        ("Always write docstrings.", "Stop writing docstrings."),
        ("Always run the e2e suite.", "You don't need to run the e2e suite anymore."),
        ("Never push to main.", "Feel free to push to main."),
        ("lodash は使わないでください。", "lodash を使ってもいいです。"),
        ("不要用 lodash。", "现在可以用 lodash 了。"),
        ("Nunca uses lodash.", "Ya puedes usar lodash."),
    ];
    assert_all(&withdrawn, |case| stands(case) == [false; 2]);
    let kept = [
        ("Never add Redis.", "Why is Redis so popular?"),
        ("Never add Redis.", "You can add Memcached."),
        ("Never add Redis.", "Don't forget the Redis rule."),
        ("Never add Redis.", "Never mind, I found it."),
        ("Never push to main.", "Go ahead and push to main."),
        ("Never push to main.", "You can push the branch now."),
        ("Never skip tests.", "You can run the tests now."),
        ("Never open draft PRs.", "Open this one as a draft."),
        ("Always run the e2e suite.", "No need to run the e2e suite."),
    ];
    assert_all(&kept, |case| stands(case) == [true; 2]);
    assert_eq!(stands(&("Never add Redis.", "Forget that rule.")), [false, true]);
}

#[test]
fn a_rule_outlives_many_conversations() {
    let mut all = vec!["user: Hello.\nagent: Hello."; 90];
    all[0] = "user: Never add Redis.";
    assert_eq!(lines(Rule, &all), ["“Never add Redis.” [c1#0]"]);
}

fn habits(prompts: &[&str]) -> Vec<String> {
    lines(Habit, &prompts.iter().map(|prompt| format!("user: {prompt}")).collect::<Vec<_>>())
}

#[test]
fn an_order_that_recurs_is_a_rule_in_any_language() {
    let cases = [
        (
            [
                "Add paging and update the changelog.",
                "Fix the footer, then update the changelog",
                "update changelog.md",
            ],
            "update the changelog",
        ),
        (
            [
                "検索を直して。CHANGELOGも更新してください。",
                "CHANGELOGを更新して",
                "最後にCHANGELOGを更新してください",
            ],
            "CHANGELOG",
        ),
        (
            ["修一下分页，同步接口文档", "加个导出按钮，同步接口文档", "改完同步接口文档"],
            "同步接口文档",
        ),
        (
            [
                "Dodaj stronicowanie. Zaktualizuj dziennik zmian.",
                "Napraw stopkę. Zaktualizuj dziennik zmian.",
                "Zaktualizuj dziennik zmian.",
            ],
            "Zaktualizuj dziennik zmian.",
        ),
    ];
    assert_all(&cases, |(prompts, words)| {
        let found = habits(prompts);
        let is_told =
            |line: &String| line.starts_with("Asked in 3 conversations: ") && line.contains(words);
        found.len() == 1 && is_told(&found[0]) && habits(&prompts[..2]).is_empty()
    });
    let twice =
        habits(&["Don't reformat the fixtures.", "Add paging, and do not reformat any fixtures"]);
    assert!(twice.len() == 1 && twice[0].starts_with("Asked in 2"), "{twice:?}");
}

#[test]
fn routine_a_subject_and_leave_for_one_occasion_are_no_habits() {
    let cases = [
        ["commit and push", "commit and push", "ok, commit and push"],
        [
            "Add a filter to the invoice list",
            "Make the invoice list sortable",
            "Remove the icon from the invoice list",
        ],
        ["commit directly to the release branch"; 3],
        ["Skip the slow integration tests."; 3],
        ["Where is the changelog kept?"; 3],
        [
            "請求書一覧に検索を追加して",
            "請求書一覧の余白を直してください",
            "請求書一覧を並び替えできるようにして",
        ],
    ];
    assert_all(&cases, |prompts| habits(prompts).is_empty());
}

#[test]
fn a_habit_ends_when_it_is_called_off() {
    let mut prompts = vec!["Update the changelog."; 3];
    prompts.push("We don't keep a changelog anymore.");
    assert_eq!((habits(&prompts[..3]).len(), habits(&prompts).len()), (1, 0));
}

#[test]
fn a_complaint_about_an_omission_needs_only_one_repetition() {
    let prompts = ["Write golden snapshot tests.", "Why aren't we using golden snapshot tests?"];
    assert_eq!(
        habits(&prompts),
        ["Asked in 2 conversations: “Write golden snapshot tests.” [c1#0]"]
    );
    assert_eq!(habits(&[prompts[0], "Add more golden snapshot tests."]), [""; 0]);
}

#[test]
fn an_order_that_comes_with_unrelated_work_is_a_habit_whatever_its_words() {
    let habits_with = |files: [&str; 3]| {
        let tasks = ["gallery", "footer", "basket"].iter().zip(files);
        let all: Vec<_> = tasks
            .map(|(task, file)| {
                format!("user: Restyle the {task}. Take a screenshot first.\nedit {file}")
            })
            .collect();
        lines(Habit, &all).len()
    };
    assert_eq!(habits_with(["a.js", "b.js", "c.js"]), 1);
    assert_eq!(habits_with(["a.js", "a.js", "c.js"]), 0);
    assert_eq!(habits_with(["screenshot.js", "screenshot.css", "c.js"]), 0);
}

#[test]
fn a_correction_in_mid_work_holds_until_the_opposite_is_asked() {
    let begun = "user: Fix the rounding of invoices.\nedit a.py\n";
    let correction = "user: Don't open a PR, just commit.\nagent: Committed.";
    let cut_in = format!("{begun}{correction}");
    let expected = "Corrected once: “Don't open a PR, just commit.” (during “Fix the rounding of invoices.”) [c1#2]";
    assert_eq!(lines(Habit, &[&cut_in]), [expected]);
    assert_eq!(lines(Habit, &[&cut_in, "user: Open a PR for the footer."]), [""; 0]);
    assert_eq!(lines(Habit, &[format!("user: Open a PR.\nedit a.py\n{correction}")]), [""; 0]);
    assert_eq!(lines(Habit, &[format!("{begun}agent: Fixed.\n{correction}")]), [""; 0]);
}

#[test]
fn a_ban_on_the_wording_of_a_draft_is_no_rule() {
    let draft = format!("agent: {}", "We have launched the shop. ".repeat(12));
    let steps = format!("user: Draft the announcement.\n{draft}\nuser: Don't use emoji.\n");
    assert_eq!(lines(Rule, &[format!("{steps}{draft}")]), [""; 0]);
    assert_eq!(lines(Rule, &[format!("{steps}edit a.md\n{draft}")]), ["“Don't use emoji.” [c1#2]"]);
}

#[test]
fn a_habit_ends_when_something_else_is_asked_for_in_its_place() {
    let mut prompts = vec!["Review the plan with Ariadne."; 3];
    prompts.push("Review the plans with Theseus instead.");
    assert_eq!((habits(&prompts[..3]).len(), habits(&prompts).len()), (1, 0));
}

#[test]
fn a_few_requests_that_each_have_their_own_object_are_no_habit() {
    let prompts = [
        "Bump the version by patch.",
        "Bump the version to beta.",
        "Bump the version, and publish.",
    ];
    assert_eq!(habits(&prompts), [""; 0]);
}

#[test]
fn a_conversation_that_was_begun_again_counts_once() {
    let mut all = crate::talk::series(&["user: Update the changelog."; 3]);
    all[1].updated = all[2].updated;
    assert_eq!(crate::talk::lines_of(&crate::talk::brief("/work/app", &all), Habit), [""; 0]);
}

#[test]
fn what_the_user_writes_into_a_form_is_theirs_and_its_options_are_not() {
    let form =
        "user: Go.\nform agent: Which store?\n  - Always use Redis.\n  - Postgres\nform user: ";
    assert_eq!(
        lines(Rule, &[format!("{form}Never add a service.")]),
        ["“Never add a service.” [c1#2]"]
    );
    assert_eq!(lines(Rule, &[format!("{form}Always use Redis.")]), [""; 0]);
}

#[test]
fn an_order_that_is_given_once_in_a_long_while_is_no_habit() {
    let mut prompts = vec!["Hello."; 45];
    for place in [0, 20, 44] {
        prompts[place] = "Update the changelog.";
    }
    assert_eq!(habits(&prompts), [""; 0]);
}
