//! Fields, actors and kinds in the reader's words.

use toolyard_api::{Actor, ActorKind, RecordKind};

use crate::agents::t as agent;
use crate::i18n::{Text, common};
use crate::servers::labels::t as server;

texts! {
    SERVER = "Server", "サーバー";
    AGENT = "Agent", "エージェント";
    PROVIDER = "Identity provider", "ID プロバイダー";
    KIND = "Kind", "種類";
    ANY_KIND = "Any kind", "すべての種類";
    WHO = "Who", "実行者";
    WHEN = "When", "日時";
}

pub fn record_kind(kind: RecordKind) -> Text {
    match kind {
        RecordKind::Server => t::SERVER,
        RecordKind::Toolset => agent::TOOLSET,
        RecordKind::Agent => t::AGENT,
    }
}

pub fn actor(actor: &Actor) -> String {
    let text = match actor.kind {
        ActorKind::Person => return actor.name.clone(),
        ActorKind::PersonalToken => {
            let token = Text(" (personal token {})", "（個人トークン {}）");
            return actor.name.clone() + &token.with(actor.token.as_deref().unwrap_or_default());
        }
        ActorKind::AdminToken => Text("Admin token", "管理者トークン"),
        ActorKind::CommandLine => Text("Command line", "コマンドライン"),
        ActorKind::SetupLink => Text("Set-up link", "セットアップリンク"),
        ActorKind::Provider => Text("Provider {}", "プロバイダー {}"),
        ActorKind::Client => Text("MCP client", "MCP クライアント"),
        ActorKind::System => Text("Toolyard", "Toolyard"),
    };
    text.with(&actor.name)
}

/// A path that has no name here is shown as it is.
pub fn field(path: &str) -> String {
    let groups = [
        ("transport.headers.", server::HEADERS),
        ("transport.env.", server::VARIABLES),
        ("entries.", Text("Entry", "エントリー")),
    ];
    let keyed = groups.iter().find_map(|(prefix, group)| Some((group, path.strip_prefix(prefix)?)));
    match keyed {
        Some((group, key)) => format!("{} / {key}", group.get()),
        None => named(path).map_or(path, |text| text.get()).to_owned(),
    }
}

fn named(path: &str) -> Option<Text> {
    Some(match path {
        "name" => common::NAME,
        "slug" => common::SLUG,
        "description" => common::DESCRIPTION,
        "tags" => common::TAGS,
        "enabled" => common::ENABLED,
        "version" => common::VERSION,
        "tools" => common::TOOLS,
        "timeoutSeconds" => server::TIMEOUT,
        "perCaller" => server::PER_CALLER,
        "healthCheckSeconds" => server::HEALTH_CHECK,
        "holdChanges" => crate::toolsets::HOLD,
        "transport.type" => common::TRANSPORT,
        "transport.url" => server::URL,
        "transport.command" => server::COMMAND,
        "transport.args" => common::ARGUMENTS,
        "transport.folders" => server::FOLDERS,
        "transport.language" => server::LANGUAGE,
        "transport.source" => server::SOURCE,
        "transport.packages" => server::PACKAGES,
        "transport.oauth.account" => Text("Account", "アカウント"),
        "transport.oauth.clientId" | "signIn.clientId" => Text("Client ID", "クライアント ID"),
        "transport.oauth.clientSecret" | "signIn.clientSecret" => {
            Text("Client secret", "クライアントシークレット")
        }
        "transport.oauth.scopes" | "signIn.scopes" | "access.oauth.scopes" => {
            Text("Scopes", "スコープ")
        }
        "instructions" => agent::INSTRUCTIONS,
        "model.name" => agent::MODEL,
        "model.baseUrl" => agent::BASE_URL,
        "model.apiKey" => agent::API_KEY,
        "toolsetId" => agent::TOOLSET,
        "limits.steps" => agent::STEPS,
        "limits.seconds" => agent::SECONDS,
        "limits.tokens" => agent::TOKENS,
        "mcpDescription" => agent::MCP_DESCRIPTION,
        "toolDescription" => agent::TOOL_DESCRIPTION,
        "access.apiKey" => common::API_KEYS,
        "access.public" => Text("Public", "公開"),
        "access.authorizer.expression" | "access.authorizer.function" => {
            Text("Authorizer", "オーソライザー")
        }
        "access.oauth.provider" => Text("OAuth provider", "OAuth プロバイダー"),
        "access.oauth.audience" => Text("Audience", "オーディエンス"),
        "access.oauth.roles" => Text("Roles that may connect", "接続できるロール"),
        "access.oauth.people" => Text("People who may connect", "接続できるユーザー"),
        "access.oauth.everyone" => Text("Everyone the provider knows", "プロバイダーの全員"),
        "keepsPayloads" => Text("Keep arguments and results", "引数と結果を保存する"),
        "password" => common::PASSWORD,
        "role" => Text("Role", "ロール"),
        "disabled" => Text("Disabled", "無効"),
        "email" => Text("Email", "メールアドレス"),
        "issuer" => Text("Issuer", "発行者"),
        "owner" => Text("Owner", "所有者"),
        "connectedBy" => Text("Connected by", "接続したユーザー"),
        "acceptedTools" => Text("Accepted tools", "承認したツール"),
        "prefix" => Text("Starts with", "先頭の文字"),
        "endpoints" => Text("Endpoints", "エンドポイント"),
        "deletedEndpoint" => Text("Deleted endpoint", "削除されたエンドポイント"),
        "callsPerMinute" => Text("Calls a minute", "1 分あたりの呼び出し数"),
        "expiresAt" => Text("Expires", "有効期限"),
        "signIn.roleClaim" => Text("Role claim", "ロールのクレーム"),
        "signIn.roleRules" => Text("Role rules", "ロールのルール"),
        _ => return None,
    })
}
