//! A shell command, read just far enough to tell what it runs and how.

use std::fmt;

/// A longer line is a script, and no rule to go by.
const MAX_BYTES: usize = 200;

/// Programs that read and change nothing, and whose failure is an answer rather than a fault.
const LOOKERS: &str = "awk cat cd command cut df diff du echo env fd file find grep head jq less ls lsof nl printenv ps pwd \
                       rg sed sleep sort stat tail test tree true type uname uniq wc whereis which whoami";
const GIT_LOOKERS: &str = "blame branch diff grep log ls-files remote rev-parse show status";
/// Programs whose variants are one-offs, or dangerous to repeat.
const UNTEACHABLE: &str =
    "chmod chown cp curl dd doas eval gh git kill ln mkdir mv pkill rm scp ssh sudo touch wget";
/// Flags and variables that make a command pass by doing less, or by dropping a guard.
const EVASIONS: &str = "-f -k -t -u -h -v -V --force --no-verify --insecure --help --version --dry-run --no-run --list \
                        --collect-only --fix --update --updateSnapshot --update-snapshots --skip --filter --grep --deselect \
                        --ignore --exclude --passWithNoTests --testNamePattern -run -DskipTests --break-system-packages \
                        --ignore-scripts --no-check-certificate --exit-zero --max-warnings --lib --test --bin -p \
                        NODE_TLS_REJECT_UNAUTHORIZED GIT_SSL_NO_VERIFY HUSKY SKIP";
/// Flags and variables that only change what is printed.
const CHATTER: &str = "-q -s -vv -vvv -x --verbose --quiet --silent --nocapture --color --no-color --tb --reporter --stacktrace \
                       --info --debug -- DEBUG RUST_LOG RUST_BACKTRACE NO_COLOR";
/// Words that only launch the real program or script.
const LAUNCHERS: &str = "bash bun bundle bunx conda deno exec hatch just make node npm npx pdm pipenv pipx pnpm poetry python \
                         python3 py run sh task tsx ts-node uv uvx x yarn zsh -m";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[derive(Clone, PartialEq)]
pub(super) struct Command {
    /// What comes before the last `&&`: changes of folder or environment.
    setup: Vec<String>,
    variables: Vec<String>,
    words: Vec<String>,
    /// The programs that its output is piped through.
    filters: Vec<String>,
}

impl Command {
    /// Nothing for a line that writes a file or has several real steps.
    pub fn parse(line: &str) -> Option<Self> {
        let line = ["2>&1", "2>/dev/null"]
            .iter()
            .fold(line.to_owned(), |line, noise| line.replace(noise, ""));
        if line.len() > MAX_BYTES
            || line.contains(['\n', ';', '>', '<', '`', '[', '\u{1f}'])
            || line.contains("||")
            || line.contains("$(")
        {
            return None;
        }
        let mut steps: Vec<_> = line.split("&&").map(str::trim).collect();
        let mut stages = steps.pop()?.split('|');
        let mut words: Vec<String> = stages.next()?.split_whitespace().map(String::from).collect();
        let variables = words.iter().position(|word| !word.contains('=') && word != "env")?;
        let variables = words.drain(..variables).filter(|word| word != "env").collect();
        let is_setup = |step: &&str| {
            ["cd ", "source ", ". ", "export ", "nvm use", "conda activate"]
                .iter()
                .any(|start| step.starts_with(start))
        };
        let filters = stages
            .map(|stage| stage.split_whitespace().next().unwrap_or_default().into())
            .collect();
        steps.iter().all(is_setup).then(|| Self {
            setup: steps.into_iter().map(String::from).collect(),
            variables,
            words,
            filters,
        })
    }

    pub fn only_looks(&self) -> bool {
        let has = |flag: &str| self.words.iter().any(|word| word.starts_with(flag));
        let looks = match &self.words[..] {
            [git, verb, ..] if git == "git" => is_in(GIT_LOOKERS, verb),
            [sed, ..] if sed == "sed" => !has("-i") && !has("--in-place"),
            [program, ..] => {
                (is_in(LOOKERS, program) && !has("-delete") && !has("-exec"))
                    || has("--version")
                    || has("--help")
            }
            [] => true,
        };
        looks && self.filters.iter().all(|filter| is_in(LOOKERS, filter))
    }

    /// Behind a pipe, the exit code is the filter's.
    pub fn is_teachable(&self) -> bool {
        self.filters.is_empty() && !self.only_looks() && !is_in(UNTEACHABLE, &self.words[0])
    }

    /// Whether this does the same job as `failure`, in another way.
    pub fn is_variant_of(&self, failure: &Self) -> bool {
        let (ours, theirs) = (self.options(), failure.options());
        let added: Vec<_> = ours
            .iter()
            .filter(|option| !theirs.contains(option))
            .map(|option| name_of(option))
            .collect();
        let is_launched_otherwise =
            self.setup != failure.setup || self.plain_words() != failure.plain_words();
        let is_different = is_launched_otherwise || added.iter().any(|name| !is_in(CHATTER, name));
        is_different && !added.iter().any(|name| is_in(EVASIONS, name)) && self.has_job_of(failure)
    }

    /// Drops what both commands share and what belongs to the day's task: files, and a `cd`.
    pub fn without_shared_targets(mut self, mut other: Self) -> (Self, Self) {
        let is_target = |command: &Self| {
            let (last, rest) = command.words.split_last().expect("a command has a program");
            last.len() > 1
                && last.contains(['/', '.'])
                && rest.iter().any(|word| !is_in(LAUNCHERS, word))
                && !rest[rest.len() - 1].starts_with("--")
        };
        while self.words.last() == other.words.last() && is_target(&self) && is_target(&other) {
            self.words.pop();
            other.words.pop();
        }
        if self.setup == other.setup && self.setup.iter().all(|step| step.starts_with("cd /")) {
            (self.setup, other.setup) = (Vec::new(), Vec::new());
        }
        (self, other)
    }

    fn has_job_of(&self, failure: &Self) -> bool {
        let (ours, theirs) = (self.job(), failure.job());
        // `test:unit` is a kind of `test`.
        let is_kin = |(ours, theirs): (&String, &String)| {
            ours == theirs || ours.split([':', '-', '_']).next() == Some(theirs)
        };
        !ours.is_empty() && ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_kin)
    }

    /// The words that say what is run, less how it is launched.
    fn job(&self) -> Vec<String> {
        let words = self.plain_words();
        let (program, arguments) = words.split_first().expect("a command has a program");
        let program = match program.rsplit('/').next().unwrap_or(program) {
            "gradlew" => "gradle",
            "mvnw" => "mvn",
            "docker-compose" | "podman-compose" => "docker compose",
            "podman" => "docker",
            "pip3" => "pip",
            name if name.starts_with("python3.") => "python",
            name => name,
        };
        let words = program.split(' ').chain(arguments.iter().copied());
        words
            .skip_while(|word| is_in(LAUNCHERS, word))
            .map(|word| word.trim_start_matches("./").into())
            .collect()
    }

    /// The program and its arguments, up to the first flag, and any file after that.
    fn plain_words(&self) -> Vec<&str> {
        let flag = self
            .words
            .iter()
            .skip(1)
            .position(|word| is_flag(word))
            .map_or(self.words.len(), |at| at + 1);
        let is_file = |pair: &&[String]| {
            !is_flag(&pair[1])
                && pair[1].contains(['/', '.'])
                && !pair[0].starts_with("--")
                && pair[0] != "-c"
                && pair[0] != "-f"
        };
        let files = self.words[flag..].windows(2).filter(is_file).map(|pair| pair[1].as_str());
        self.words[..flag].iter().map(String::as_str).chain(files).collect()
    }

    /// Variables, and flags with their values.
    fn options(&self) -> Vec<String> {
        let with_value = |(at, flag): (usize, &String)| match self
            .words
            .get(at + 1)
            .filter(|next| !is_flag(next))
        {
            Some(value) => format!("{flag}={value}"),
            None => flag.clone(),
        };
        let flags = self.words.iter().enumerate().filter(|(_, word)| is_flag(word)).map(with_value);
        self.variables.iter().cloned().chain(flags).collect()
    }
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-m"
}

fn name_of(option: &str) -> &str {
    option.split('=').next().unwrap_or(option)
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.setup.iter().try_for_each(|step| write!(f, "{step} && "))?;
        f.write_str(&[&self.variables[..], &self.words[..]].concat().join(" "))
    }
}
