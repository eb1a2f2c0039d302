//! The steps of `action.yml` and of the GitLab example, with a stand-in for GitHub's API on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::repository::repository;
use crate::support::{Dir, Done, POOLCTL, ROOT};

const TOKEN: &str = "may-write";

/// The comments of pull request 7.
#[derive(Clone)]
struct GitHub {
    url: String,
    comments: Arc<Mutex<Vec<Value>>>,
}

impl GitHub {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let github = Self { url: format!("http://{}", listener.local_addr().unwrap()), comments: Arc::default() };
        let server = github.clone();
        std::thread::spawn(move || listener.incoming().for_each(|stream| server.serve(stream.unwrap())));
        github
    }

    fn serve(&self, mut stream: TcpStream) {
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
        let mut body = vec![0; header("Content-Length: ").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        let words: Vec<&str> = head[0].split(' ').collect();
        let may_write = header("Authorization: Bearer ") == Some(TOKEN);
        let answer = self.answer(words[0], words[1], &serde_json::from_slice(&body).unwrap_or_default(), may_write);
        let (status, text) = answer.map_or(("403 Forbidden", String::new()), |value| ("200 OK", value.to_string()));
        write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{text}", text.len())
            .unwrap();
    }

    fn answer(&self, method: &str, path: &str, sent: &Value, may_write: bool) -> Option<Value> {
        let mut comments = self.comments.lock().unwrap();
        let path = path.strip_prefix("/repos/shop/clusters/issues/")?;
        match method {
            "GET" => {
                let page: usize = path.strip_prefix("7/comments?per_page=100&page=")?.parse().ok()?;
                Some(comments.iter().skip((page - 1) * 100).take(100).cloned().collect())
            }
            "POST" if may_write && path == "7/comments" => {
                let id = comments.len();
                comments.push(json!({"id": id, "body": sent["body"], "user": {"type": "Bot"}}));
                Some(json!({}))
            }
            "PATCH" if may_write => {
                comments.get_mut(path.strip_prefix("comments/")?.parse::<usize>().ok()?)?["body"] =
                    sent["body"].clone();
                Some(json!({}))
            }
            _ => None,
        }
    }

    fn own_comments(&self) -> Vec<String> {
        let comments = self.comments.lock().unwrap();
        let own = comments.iter().filter(|comment| comment["user"]["type"] == "Bot");
        own.map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }
}

/// Runs the action in `checkout` as a runner would, and gives its last step or the one that failed.
fn run_action(dir: &Dir, github: &GitHub, given: &[(&str, &str)]) -> Done {
    let head = dir.sh("git rev-parse change").ok().out;
    run_on(&json!({"pull_request": {"number": 7, "head": {"sha": head.trim()}}}), dir, github, given)
}

/// As [`run_action`], for any event.
fn run_on(event: &Value, dir: &Dir, github: &GitHub, given: &[(&str, &str)]) -> Done {
    let action: Value = serde_yaml::from_str(&std::fs::read_to_string(format!("{ROOT}/action.yml")).unwrap()).unwrap();
    let mut known: HashMap<String, String> = HashMap::new();
    for (name, input) in action["inputs"].as_object().unwrap() {
        known
            .insert(format!("inputs.{name}"), input["default"].as_str().unwrap().replace("${{ github.token }}", TOKEN));
    }
    known.extend(
        [("poolctl", POOLCTL)].iter().chain(given).map(|(name, value)| (format!("inputs.{name}"), (*value).to_owned())),
    );
    dir.write("home/event.json", event.to_string());
    let mut last = None;
    for step in action["runs"]["steps"].as_array().unwrap() {
        let expand = |value: &Value| {
            let text = value.as_str().unwrap_or(".");
            text.strip_prefix("${{ ").map_or(text.to_owned(), |name| known[name.trim_end_matches(" }}")].clone())
        };
        if let Some([name, test, "''"]) = step["if"].as_str().map(|test| test.split(' ').collect::<Vec<_>>()).as_deref()
            && known[*name].is_empty() != (*test == "==")
        {
            continue;
        }
        dir.write("home/output", "");
        let script = step["run"].as_str().unwrap();
        let mut command = dir.command("bash");
        command
            .args(["-eo", "pipefail", "-c", script])
            .current_dir(dir.path("home/checkout").join(expand(&step["working-directory"])));
        command.envs(step["env"].as_object().into_iter().flatten().map(|(name, value)| (name, expand(value))));
        command.envs([
            ("GITHUB_ACTION_PATH", ROOT),
            ("GITHUB_API_URL", &github.url),
            ("GITHUB_BASE_REF", if event["pull_request"].is_null() { "" } else { "main" }),
            ("GITHUB_REPOSITORY", "shop/clusters"),
        ]);
        let files = [
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("RUNNER_TEMP", ""),
        ];
        let done = Done::of(command.envs(files.map(|(name, file)| (name, dir.path("home").join(file)))), script);
        if done.status != Some(0) {
            return done;
        }
        for (name, value) in dir.read("home/output").lines().filter_map(|line| line.split_once('=')) {
            known.insert(format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.to_owned());
        }
        last = Some(done);
    }
    last.unwrap()
}

#[test]
fn the_action_plans_against_the_merge_base_keeps_one_comment_and_fails_on_the_gate() {
    let (dir, github) = (repository(), GitHub::start());
    // More than a page of other comments, of which each pretends to be ours.
    let forged = |id| json!({"id": id, "body": "<!-- poolctl: plan -->", "user": {"type": "User"}});
    github.comments.lock().unwrap().extend((0..120).map(forged));
    // The base branch moves on with a roll, which is not the pull request's doing.
    dir.sh("git branch change && sed -i s/50Gi/70Gi/ examples/flux/management/staging.yaml && git commit -qam other && git checkout -q change").ok();
    let push = |old: &str, new: &str| {
        dir.edit("examples/flux/management/prod.yaml", old, new);
        dir.sh(
            "git commit -qam change && rm -rf home/checkout && git clone -q --depth 1 \"file://$PWD\" home/checkout",
        )
        .ok();
    };
    let flux = ("arguments", "-k examples/flux/management");

    push("\"10\"", "\"12\"");
    run_action(&dir, &github, &[flux]).ok();
    assert!(
        matches!(&github.own_comments()[..], [only] if only.contains("maxReplicas: 10 → 12") && !only.contains("roll"))
    );

    push("200Gi", "300Gi");
    run_action(&dir, &github, &[flux]).exits(1);
    assert!(
        matches!(&github.own_comments()[..], [only] if only.contains("200Gi → 300Gi") && only.contains("does not pass"))
    );
    assert!(dir.read("home/summary").contains("200Gi → 300Gi"));
    run_action(&dir, &github, &[flux, ("deny", "")]).ok();
    run_action(&dir, &github, &[flux, ("token", "read-only")]).exits(1);

    // The comment has the command that approves this roll, and no later one.
    run_action(&dir, &github, &[flux]).exits(1);
    let comment = github.own_comments().remove(0);
    dir.sh(comment.lines().find(|line| line.starts_with("    poolctl approve ")).unwrap()).ok();
    dir.sh("git add .poolctl").ok();
    push("\"12\"", "\"13\"");
    run_action(&dir, &github, &[flux]).ok();
    assert!(matches!(&github.own_comments()[..], [only] if only.contains("approved: WHY")));
    push("300Gi", "400Gi");
    run_action(&dir, &github, &[flux]).exits(1);

    run_action(&dir, &github, &[("arguments", "-k nowhere")]).exits(2);
    assert!(matches!(&github.own_comments()[..], [only] if only.contains("failed") && only.contains("nowhere")));
    run_action(&dir, &github, &[("name", "fleet"), ("working-directory", "examples/fleet")]).ok();
    assert_eq!(github.own_comments().len(), 2);
}

/// A repository whose branch `change` rolls a pool in its first commit, and in its second does nothing.
fn with_a_roll() -> Dir {
    let dir = repository();
    dir.edit("examples/fleet/prod.yaml", "50Gi", "60Gi");
    dir.sh(
        "git checkout -qb change && git commit -qam roll && git branch earlier && git commit -q --allow-empty -m more",
    )
    .ok();
    dir
}

fn check_out(dir: &Dir, branch: &str) {
    dir.sh(&format!("rm -rf home/checkout && git clone -q --depth 1 -b {branch} \"file://$PWD\" home/checkout")).ok();
}

const FLEET: (&str, &str) = ("working-directory", "examples/fleet");

#[test]
fn the_action_fails_when_the_checkout_is_not_the_change() {
    let (dir, github) = (with_a_roll(), GitHub::start());
    for branch in ["main", "earlier"] {
        check_out(&dir, branch);
        run_action(&dir, &github, &[FLEET, ("deny", "")]).exits(2);
        assert!(matches!(&github.own_comments()[..], [only] if only.contains("the checkout is not the change")));
    }
    // What GitHub checks out for a pull request is its merge into the base branch.
    dir.sh("git checkout -qb merged main && git merge -q --no-ff -m merge change").ok();
    check_out(&dir, "merged");
    run_action(&dir, &github, &[FLEET]).exits(1);
    run_on(&json!({"ref": "refs/heads/main"}), &dir, &github, &[FLEET]).exits(2);
    assert!(dir.read("home/summary").contains("run this action on pull_request or merge_group"));
}

#[test]
fn in_a_merge_queue_the_whole_group_is_planned_and_no_comment_is_written() {
    let (dir, github) = (with_a_roll(), GitHub::start());
    check_out(&dir, "change");
    let [head, base] = ["change", "earlier"].map(|branch| dir.sh(&format!("git rev-parse {branch}")).ok().out);
    let event =
        json!({"merge_group": {"head_sha": head.trim(), "base_sha": base.trim(), "base_ref": "refs/heads/main"}});
    run_on(&event, &dir, &github, &[FLEET]).exits(1);
    assert!(dir.read("home/summary").contains("50Gi → 60Gi") && github.own_comments().is_empty());
    run_on(&event, &dir, &github, &[FLEET, ("deny", "delete")]).ok();
}

#[test]
fn the_action_pulls_charts_unless_told_not_to() {
    let (dir, github) = (with_a_roll(), GitHub::start());
    check_out(&dir, "change");
    dir.program("recorder", "echo \"$*\" > \"$RUNNER_TEMP/asked\"");
    for (input, pulls) in [(FLEET, 1), (("arguments", "--pull"), 1), (("pull", "false"), 0)] {
        run_action(&dir, &github, &[("poolctl", "recorder"), input]).ok();
        assert_eq!(dir.read("home/asked").matches("--pull").count(), pulls, "{input:?}");
    }
}

#[test]
fn the_workflow_example_fits_the_action() {
    let dir = repository();
    let copy = format!(
        "mkdir -p .poolctl-source .github/workflows && cp '{ROOT}/action.yml' .poolctl-source && cp examples/ci/github-actions.yaml .github/workflows"
    );
    dir.sh(&format!("{copy} && actionlint")).ok();
    dir.edit(".github/workflows/github-actions.yaml", "deny:", "denied:");
    dir.sh("actionlint").exits(1).says(&["denied"]);
}

#[test]
fn the_gitlab_example_fails_on_a_roll_and_keeps_the_plan() {
    let dir = repository();
    let job: Value = serde_yaml::from_str(&dir.read("examples/ci/gitlab-ci.yaml")).unwrap();
    let script: Vec<&str> =
        job["plan"]["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    let script = format!(
        "set -e; cd examples/fleet; CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD)\n{}",
        script.join("\n")
    );
    dir.sh(&script).ok();
    dir.edit("examples/fleet/prod.yaml", "50Gi", "60Gi");
    dir.sh(&script).exits(1);
    assert!(dir.read("examples/fleet/plan.md").contains("50Gi → 60Gi"));
    let denial = dir.sh(&script).err;
    let approve = denial.lines().find_map(|line| line.strip_prefix("to approve: ")).unwrap();
    dir.sh(&format!("cd examples/fleet && {approve}")).ok();
    dir.sh(&script).ok();
}
