//! The words for a server's fields and states, the same on every screen.

use leptos::prelude::*;
use toolyard_api::{Feature, Health, Status, Transport, TransportKind};

use crate::backend;
use crate::i18n::{Text, common};
use crate::routes::Route;
use crate::test_run::stage_name;
use crate::ui::{Badge, Icon, Tone};
use crate::upstream_account;

texts! {
    TIMEOUT = "Call timeout (seconds)", "呼び出しタイムアウト（秒）";
    PER_CALLER = "One upstream per caller", "呼び出し元ごとに接続を分ける";
    URL = "URL", "URL";
    HEADERS = "HTTP Headers", "HTTP ヘッダー";
    COMMAND = "Command", "コマンド";
    VARIABLES = "Environment Variables", "環境変数";
    FOLDERS = "Folders", "フォルダー";
    WRITABLE = "Writable", "書き込み可";
    LANGUAGE = "Language", "言語";
    SOURCE = "Source", "ソース";
    PACKAGES = "Packages", "パッケージ";
    HEALTHY = "Healthy", "正常";
    FAILING = "Failing", "異常";
    FAILING_AT = "Failing: {}", "異常: {}";
    UNKNOWN = "Not checked", "未確認";
    TOOLS_CHANGED = "Tools changed", "ツールに変更あり";
    HEALTH_CHECK = "Health check (seconds)", "ヘルスチェック間隔（秒）";
}

/// The transports that this backend has.
pub fn offered_transports() -> impl Iterator<Item = (TransportKind, Text)> {
    [
        (TransportKind::StreamableHttp, None),
        (TransportKind::Stdio, Some(Feature::Stdio)),
        (TransportKind::Script, Some(Feature::Scripts)),
    ]
    .into_iter()
    .filter(|(_, feature)| feature.is_none_or(backend::offers))
    .map(|(kind, _)| (kind, transport_name(kind)))
}

pub fn transport_name(kind: TransportKind) -> Text {
    match kind {
        TransportKind::StreamableHttp => Text("Streamable HTTP", "Streamable HTTP"),
        TransportKind::Stdio => Text("stdio", "stdio"),
        TransportKind::Script => Text("Script", "スクリプト"),
    }
}

pub fn status_badge(enabled: bool, status: &Status) -> AnyView {
    let (label, tone, icon) = match (status.health, status.stage) {
        _ if !enabled => (common::OFF.into(), Tone::Neutral, Icon::OFF),
        _ if status.sign_in_again => {
            (upstream_account::words::AGAIN.into(), Tone::Warning, Icon::WARNING)
        }
        (Health::Unknown, _) => (t::UNKNOWN.into(), Tone::Neutral, Icon::UNKNOWN),
        (Health::Healthy, _) => (t::HEALTHY.into(), Tone::Healthy, Icon::HEALTHY),
        (Health::Failing, None) => (t::FAILING.into(), Tone::Failed, Icon::FAILED),
        (Health::Failing, Some(stage)) => {
            (t::FAILING_AT.with(stage_name(stage).get()), Tone::Failed, Icon::FAILED)
        }
    };
    view! { <Badge label tone icon /> }.into_any()
}

pub fn changed_badge(status: &Status) -> Option<AnyView> {
    status
        .tools_changed
        .then(|| view! { <Badge label=t::TOOLS_CHANGED tone=Tone::Warning /> }.into_any())
}

/// The breadcrumb of every page below the list.
pub fn list_crumb() -> (String, String) {
    (common::SERVERS.into(), Route::Servers.href())
}

/// A transport's fields as labelled text, a line for each row.
pub fn transport_fields(transport: &Transport) -> Vec<(Text, String)> {
    let lines = |lines: Vec<String>| lines.join("\n");
    let pairs = |separator: &str| {
        lines(
            transport
                .pairs()
                .iter()
                .map(|(name, value)| format!("{name}{separator}{value}"))
                .collect(),
        )
    };
    let mut fields = match transport {
        Transport::StreamableHttp { url, oauth, .. } => {
            let own = [(t::URL, url.clone()), (t::HEADERS, pairs(": "))];
            return own.into_iter().chain(upstream_account::describe(oauth)).collect();
        }
        Transport::Stdio { .. } => vec![(t::COMMAND, transport.target())],
        Transport::Script { language, source, packages, .. } => {
            vec![
                (t::LANGUAGE, language.name().to_owned()),
                (t::SOURCE, source.clone()),
                (t::PACKAGES, packages.join("\n")),
            ]
        }
    };
    let folders = transport.folders().iter().map(|folder| match folder.writable {
        true => format!("{} ({})", folder.path, t::WRITABLE.get()),
        false => folder.path.clone(),
    });
    fields.extend([(t::FOLDERS, lines(folders.collect())), (t::VARIABLES, pairs("="))]);
    fields
}
