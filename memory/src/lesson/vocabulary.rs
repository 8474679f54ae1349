//! What is known of programs, flags and variables.

use crate::text::List;

/// Programs that change nothing, and whose failure is an answer rather than a fault.
pub(super) const LOOKERS: List = List(
    ": [ awk basename cat column cut date df diff dirname du echo false fd file find grep head hostname id jq \
     less ls lsof netstat nl nproc pgrep printenv printf ps pwd readlink realpath rg sed sort ss stat tail test tr \
     tree true type uname uniq wc whereis which whoami",
);
/// Flags with which a looker does change something.
pub(super) const WRITING_FLAGS: List = List("--in-place -delete -exec -execdir --exec");
/// Programs that only look when one of `LOOKING_VERBS` follows them.
pub(super) const MANAGERS: List = List(
    "brew bun bundle cargo conda docker docker-compose gem git go helm kubectl mise npm nvm pip pip3 pnpm podman \
     poetry pyenv rustup terraform uv yarn",
);
pub(super) const LOOKING_VERBS: List = List(
    "blame describe diff freeze grep images info inspect list log logs ls ls-files metadata outdated ps rev-parse \
     show status tree version versions view which why",
);
/// Filters that pass or fail whatever the text that they get.
pub(super) const PAGERS: List = List("cat head tail");
/// Programs whose variants are one-offs, or dangerous to repeat.
pub(super) const UNTEACHABLE: List = List(
    "cd chmod chown cp curl dd doas eval gh git kill killall ln mkdir mongo mongosh mv mysql patch perl pkill psql \
     redis-cli rm rsync scp sed sleep sqlite3 ssh su sudo tar tee touch unzip wget xargs",
);

/// Programs that run the file or module that follows.
pub(super) const INTERPRETERS: List = List("bash node php py python ruby sh ts-node tsx zsh");
/// What runs the command that follows, and how many arguments of its own come first.
pub(super) const WRAPPERS: &[(&str, usize)] = &[
    ("arch", 0), ("asdf exec", 0), ("aws-vault exec", 1), ("bun x", 0), ("bundle exec", 0), ("bunx", 0),
    ("composer exec", 0), ("conda run", 0), ("corepack", 0), ("ddev exec", 0), ("ddev", 0), ("deno run", 0),
    ("devbox run", 0), ("direnv exec", 1), ("docker compose exec", 1), ("docker compose run", 1),
    ("docker exec", 1), ("docker-compose exec", 1), ("docker-compose run", 1), ("doppler run", 0),
    ("dotenv run", 0), ("dotenv", 0), ("dotenvx run", 0), ("fnm exec", 0), ("fvm", 0), ("hatch run", 0),
    ("lando", 0), ("mamba run", 0), ("micromamba run", 0), ("mise exec", 0), ("mise x", 0), ("nix develop", 0),
    ("npm exec", 0), ("npx", 0), ("op run", 0), ("opam exec", 0), ("pdm run", 0), ("pipenv run", 0),
    ("pipx run", 0), ("pixi run", 0), ("pnpm dlx", 0), ("pnpm exec", 0), ("podman exec", 1), ("poetry run", 0),
    ("pyenv exec", 0), ("rbenv exec", 0), ("rustup run", 1), ("rye run", 0), ("sail", 0), ("stack exec", 0),
    ("uv run", 0), ("uvx", 0), ("xcrun", 0), ("xvfb-run", 0), ("yarn dlx", 0), ("yarn exec", 0),
];
pub(super) const WRAPPER_SWITCHES: List = List(
    "-- -T -a -arm64 -c -i -it -t -x86_64 -y --all-extras --auto-servernum --command --dev --locked --rm --yes",
);
pub(super) const WRAPPER_SETTINGS: List =
    List("-e -n -w --env-file --extra --group --name --project --python --with --workdir");
/// Programs that run the project's script or target of a given name.
pub(super) const SCRIPT_RUNNERS: List = List("bun composer just make npm pnpm task yarn");
/// Endings that leave a script the same job: `test:ci` for `test`.
pub(super) const SCRIPT_ENDINGS: List = List("all ci dev docker local unit");
pub(super) const TEST_RUNNERS: List = List("ava jest mocha pest phpunit pytest rspec vitest");
/// Programs that check the files that they are given.
pub(super) const CHECKERS: List =
    List("biome black eslint flake8 mypy prettier pylint pyright rubocop ruff shellcheck");

/// Spellings of one and the same command, and the one that a lesson uses.
pub(super) const SPELLINGS: &[(&str, &str)] = &[
    ("npm run-script", "npm run"), ("npm run test", "npm test"), ("npm t", "npm test"),
    ("npm run start", "npm start"), ("npm i", "npm install"), ("pnpm i", "pnpm install"),
    ("bun i", "bun install"), ("pnpm run test", "pnpm test"), ("pnpm run build", "pnpm build"),
    ("pnpm run lint", "pnpm lint"), ("pnpm run dev", "pnpm dev"), ("yarn run test", "yarn test"),
    ("yarn run build", "yarn build"), ("yarn run lint", "yarn lint"), ("yarn run dev", "yarn dev"),
];
/// Different commands that do the same job, and a name for that job.
pub(super) const EQUIVALENTS: &[(&str, &str)] = &[
    ("gradlew", "gradle"), ("mvnw", "mvn"), ("gmake", "make"), ("bazelisk", "bazel"), ("tofu", "terraform"),
    ("podman", "docker"), ("docker-compose", "docker compose"), ("podman-compose", "docker compose"),
    ("deno task", "deno"), ("cargo nextest run", "cargo test"), ("uv pip", "pip"), ("uv add", "pip install"),
    ("poetry add", "pip install"), ("pdm add", "pip install"), ("pipenv install", "pip install"),
    ("pip install -r requirements.txt", "uv sync"), ("pip install -e .", "uv sync"),
    ("poetry install", "uv sync"), ("pdm install", "uv sync"),
    ("npm ci", "packages install --frozen-lockfile"),
    ("yarn install --immutable", "packages install --frozen-lockfile"),
    ("npm install", "packages install"), ("pnpm install", "packages install"),
    ("yarn install", "packages install"), ("bun install", "packages install"),
    ("pnpm add", "packages install"), ("yarn add", "packages install"), ("bun add", "packages install"),
];

/// Flags that only change what is printed.
pub(super) const CHATTY_SWITCHES: List = List(
    "-q -v -vv -vvv --debug --info --no-color --no-header --nocapture --quiet --silent --stacktrace --verbose",
);
pub(super) const CHATTY_IN_PYTEST: List = List("-ra -rA -s -sv -vs -x -xq -xsv -xv -xvs");
pub(super) const CHATTY_WITH_VALUE: List = List(
    "--color --console --log-level --loglevel --message-format --progress --reporter --tb --verbosity",
);
pub(super) const CHATTY_VARIABLES: List =
    List("backtrace color debug log loglevel pythonunbuffered term trace v verbose");
/// Flags whose value picks the tests of the day.
pub(super) const SELECTORS: List =
    List("-g -k -run -t --filter --grep --test --testNamePattern --testPathPattern --tests");

/// Parts of a name that say that less is done, a guard is dropped or files are rewritten.
pub(super) const EVASIONS: List = List(
    "accept allow approve bless bypass deselect disable dry exclude fake false fast filter fix force grep ignore \
     index insecure list mock no none null off only overwrite prod production quick registry short skip smoke \
     snapshot snapshots strict trusted unsafe update verify warnings without write",
);
/// Parts of a name that say which data is worked on, which makes it another target.
pub(super) const DATA: List = List("data dest input out output");
/// Folders, a part of which is a narrower run.
pub(super) const SOURCES: List = List("__tests__ spec src test tests");
/// Words that are followed by code or a query.
pub(super) const EVALUATORS: List = List("--eval --execute eval query runner");
pub(super) const FIXERS: List = List("fix fmt format generate update write");
/// Parts of a flag's name that say that its value is configuration.
pub(super) const SETTINGS: List = List(
    "arch chdir concurrency config configuration context cwd dir directory env environment extra extras features \
     heap inventory jobs kubeconfig manifest memory parallel platform prefix preset profile profiles pythonpath \
     region rootdir scheme sdk settings space threads toolchain tsconfig var workers",
);
/// The same, for flags without a value.
pub(super) const SWITCHES: List = List("band experimental frozen legacy locked offline peer serial");
/// Flags that are configuration to one program only, each after its name.
pub(super) const OWN_SETTINGS: List =
    List("cargo--target cargo-F cargo-j go-C go-p go-tags make-C make-f make-j mvn-P ninja-C pnpm-C");
/// Flags that are configuration if they name a file of it.
pub(super) const FILE_FLAGS: List = List("-c -f -i -p -s --file --project --values");
pub(super) const CONFIG_FILES: List =
    List("cfg conf config csproj dockerfile ini json makefile sln toml xml yaml yml");
/// Parts of a variable's name that say configuration, beside `SETTINGS`.
pub(super) const VARIABLES: List = List(
    "backend bin buildkit cc cgo ci cxx database db display encoding flags goarch goos gowork headless home host \
     lang lc options opts path port tz url version",
);
/// Variables with another value of which a command still does the same job.
pub(super) const TOOL_VARIABLES: List = List("cc cxx home options opts path toolchain");

/// With these, a person says that they changed something, or that a fault has passed.
pub(super) const REPAIRS: List = List(
    "added again another back bumped changed cleared configured corrected created deleted done edited enabled \
     exported fixed had installed logged merged now patched pulled ran rebuilt reinstalled removed renamed \
     repaired replaced resolved restarted restored retry reverted running set should sorted started switched \
     updated upgraded was were",
);
