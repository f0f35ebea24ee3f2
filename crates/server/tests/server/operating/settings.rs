//! `docs/configuration.md` has a row for every flag and variable, and for no other.

use std::collections::BTreeSet;

use super::{contents, run};
use crate::support::Setup;
use crate::support::mcp::in_project;

const PAGE: &str = include_str!("../../../../../docs/configuration.md");

fn settings_in(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    let is_setting = |word: &&str| {
        let name = word.strip_prefix("--").or(word.strip_prefix("TOOLYARD_"));
        name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    words.filter(is_setting).filter(|word| *word != "--help").map(str::to_owned).collect()
}

#[tokio::test]
async fn the_page_covers_every_command_flag_and_variable() {
    let setup = Setup::new().await;
    let overview = run(&setup, &["--help"]).await.succeeds();
    let commands = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = commands.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"serve"));
    let mut real = BTreeSet::new();
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(PAGE.contains(&format!("`toolyard {command}")), "{command} is not on the page");
        real.extend(settings_in(&run(&setup, &[command, "--help"]).await.succeeds()));
    }
    // A variable may be read without being in any help.
    for source in contents(&in_project("crates/server/src")).into_values() {
        let source = String::from_utf8(source).unwrap();
        let read = source.split(r#"secret_variable(""#).skip(1);
        real.extend(read.map(|rest| rest.split('"').next().unwrap().to_owned()));
    }
    let rows = PAGE.lines().filter(|line| line.starts_with("| `--") || line.starts_with("| `TOOL"));
    let named = |row: &str| settings_in(&row.split('|').take(3).collect::<String>());
    assert_eq!(rows.flat_map(named).collect::<BTreeSet<_>>(), real);
}
