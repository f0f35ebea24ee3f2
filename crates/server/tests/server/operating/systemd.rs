//! The unit in `deploy/`, started as systemd would start it, as far as that needs no systemd.

use serde_json::json;

use super::run;
use crate::support::{Setup, python};

const UNIT: &str = include_str!("../../../../../deploy/toolyard.service");

fn values(setting: &str) -> Vec<&'static str> {
    UNIT.lines().filter_map(|line| line.strip_prefix(setting)?.strip_prefix('=')).collect()
}

#[test]
fn the_deployment_page_shows_it_as_it_is() {
    assert!(include_str!("../../../../../docs/deployment.md").contains(UNIT));
}

#[tokio::test]
async fn its_command_and_variables_serve_a_confined_script_from_its_state_folder() {
    let mut setup = Setup::new().await;
    let root = setup.folder.path().to_owned();
    for variable in values("Environment") {
        let (name, value) = variable.split_once('=').unwrap();
        setup =
            setup.with_variable(name, &value.replace("/var/", &format!("{}/var/", root.display())));
    }
    let words: Vec<_> = values("ExecStart")[0].split(' ').collect();
    assert!(words[0].ends_with("/toolyard"));
    let mut command = setup.command(words[1]);
    command.args(&words[2..]).current_dir("/");
    #[cfg(target_os = "linux")]
    if values("NoNewPrivileges") == ["yes"] {
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::thread::set_no_new_privs(true)?)) };
    }
    let app = setup.start_as(command).await;

    let key = root.join("var/lib").join(values("StateDirectory")[0]).join("lock");
    assert!(key.exists());
    let source = "def read(path: str):\n    return open(path).read() or 'opened'\n";
    let call = json!({ "transport": python(source), "tool": "read", "arguments": { "path": key } });
    let output = app.admin.post("test-runs/call", call).await.output();
    let is_confined = app.admin.get("capabilities").await.json["isolation"]["files"] == true;
    assert!(output.contains("Permission denied") || !is_confined, "{output}");
    app.stop("TERM").await;
}

#[tokio::test]
async fn it_leaves_room_to_drain_and_to_confine() {
    let help = run(&Setup::new().await, &["serve", "--help"]).await.succeeds();
    let default = |flag| {
        let rest = help.split_once(flag).unwrap().1.split_once("[default: ").unwrap().1;
        rest.split(']').next().unwrap().parse::<u32>().unwrap()
    };
    let longest_stop = default("--drain-delay-seconds <") + default("--drain-seconds <") + 15;
    assert!(values("TimeoutStopSec")[0].parse::<u32>().unwrap() > longest_stop);
    assert_eq!(values("KillMode"), ["mixed"]);
    for setting in [
        "RestrictSUIDSGID",
        "DynamicUser",
        "SystemCallFilter",
        "MemoryDenyWriteExecute",
        "ProcSubset",
    ] {
        assert!(values(setting).is_empty(), "{setting}");
    }
}
