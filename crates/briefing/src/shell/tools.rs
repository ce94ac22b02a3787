//! What is known of programs, their verbs and their flags.

/// Programs that look around or tidy up. Their exit code answers a question, and is no failure.
pub(super) const PROBES: &str = "grep|egrep|rg|ag|ack|findstr|select-*|find|fd|ls|dir|tree|cat|bat|head|tail|less|more|\
    wc|sort|uniq|cut|tr|awk|sed|jq|yq|xargs|tee|diff|cmp|comm|test|[|[[|which|where|whereis|type|command|\
    stat|file|du|df|ps|pgrep|pkill|kill|killall|taskkill|lsof|netstat|ss|nc|ping|dig|nslookup|echo|printf|\
    printenv|pwd|true|false|sleep|clear|cls|export|set|unset|source|.|activate*|mkdir|touch|rm|rmdir|del|cp|\
    mv|ln|chmod|open|code|man|date|whoami|uname|get-*|test-path|write-*|out-*|remove-item|new-item|robocopy|\
    curl|wget|invoke-webrequest|pg_isready|for|done|if|fi|while|}|exit|popd|wait|nl|realpath|eddy|nvm|\
    journalctl|psql|mysql|sqlite3|redis-cli";

/// Verbs that only look.
pub(super) const PROBING_VERBS: &str = "ls|list|show|view|info|outdated|why|status|logs|log|ps|get|describe|inspect|\
    version|help|search|tree|freeze|images|env|doctor|is-active";

/// The verbs of `git` whose failure leaves work undone.
pub(super) const GIT_WORK: &str = "push|pull|commit|merge|rebase|cherry-pick|clone";

/// Programs whose first argument says what they do.
pub(super) const WITH_VERB: &str = "cargo|go|npm|deno|dotnet|git|docker|docker-compose|kubectl|helm|terraform|pip|uv|\
    poetry|bundle|composer|mix|swift|flutter|dart|zig|bazel|stack|cabal|ruff|biome|playwright|cypress|next|\
    vite|ng|nx|turbo|manage.py|artisan|rails|alembic|prisma|brew|apt|apt-get|gem|systemctl|pod|gh";

/// Programs whose every argument is a task.
pub(super) const WITH_TASKS: &str = "make|just|task|rake|gradle|mvn|sbt";

/// Programs that run what a project's own file says, and echo it.
pub(super) const SCRIPT_RUNNERS: &str = "npm|make|just|task|composer";

pub(super) const TESTERS: &str =
    "pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|node|cypress";
pub(super) const LINTERS: &str = "eslint|ruff|flake8|pylint|rubocop|golangci-lint|shellcheck|stylelint|biome|swiftlint|\
    hadolint|tflint|pre-commit|oxlint|phpcs|credo";
pub(super) const TYPE_CHECKERS: &str = "tsc|vue-tsc|mypy|pyright|phpstan|psalm|svelte-check";
pub(super) const BUILDERS: &str = "gcc|g++|cc|clang|clang++|javac|rustc|cmake|ninja|msbuild|xcodebuild|webpack|make|\
    latexmk|pdflatex";

/// Flags whose value picks a part of the work.
pub(super) const PICKING_FLAGS: &str = "-k|-m|-t|-p|-g|-e|-R|-F|-run|-skip|-pl|-Dtest|--package|--test|--tests|--bin|\
    --filter|--grep|--testNamePattern|--example|--exclude|--ignore|--deselect|--skip|--project|--name|--only";

/// Flags that leave a part of the work out by themselves.
pub(super) const PICKING_SWITCHES: &str = "--lib|--doc|--lf|--last-failed|--changed|--onlyChanged|--only-failures|\
    --failed|--dry-run|-short|--no-run|--collect-only|--co|-DskipTests|-Dmaven.test.skip";

/// Flags whose value names the folder to work in.
pub(super) const FOLDER_FLAGS: &str = "-C|--prefix|--cwd|--dir|--directory|--test-dir|-chdir";

/// Other flags of checks whose value could be taken for a file or a test's name.
pub(super) const VALUE_FLAGS: &str = "-c|-o|-n|-D|-W|-A|-P|-tags|-timeout|--tb|--features|--target|--profile|--config|\
    --configuration|--reporter|--format|--color|--cov|--cov-report|--log-level|--verbosity|--logger|--ext|\
    --message-format|--output-format|--env|--seed|--settings|--timeout|--console";

/// Flags that say where a command that is no check acts: a deploy to staging mends none to prod.
pub(super) const PLACE_FLAGS: &str =
    "-e|-n|--env|--environment|--stage|--profile|--context|--namespace|--target";

/// A passing run of the first does the work of the others too.
pub(super) const INCLUDES: [(&str, &str); 10] = [
    ("phpunit|pest|artisan test", "phpunit|pest|artisan test"),
    ("pytest", "unittest"),
    ("cargo test", "cargo build|cargo check"),
    ("cargo build|cargo clippy", "cargo check"),
    ("go test", "go build"),
    ("dotnet test", "dotnet build|dotnet restore"),
    ("swift test", "swift build"),
    ("mvn test|mvn package|mvn verify|mvn install", "mvn compile|mvn test"),
    ("gradle build", "gradle check|gradle assemble"),
    ("gradle build|gradle check|gradle test", "gradle test|gradle compile*"),
];
