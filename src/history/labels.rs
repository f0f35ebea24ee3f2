//! Fields, their values, actors and kinds in the reader's words.

use serde::de::DeserializeOwned;
use toolyard_api::{Actor, ActorKind, RecordKind};

use crate::agents::t as agent;
use crate::endpoints::{self, access, authorizer, oauth};
use crate::i18n::{Text, common, yes_or_no};
use crate::keys;
use crate::servers::labels::{t as server, transport_name};
use crate::settings::{provider_form, providers, users};
use crate::ui::credential;
use crate::upstream_account::settings::{mode_name, t as account};

texts! {
    SERVER = "Server", "サーバー";
    AGENT = "Agent", "エージェント";
    PROVIDER = "Identity provider", "ID プロバイダー";
    KIND = "Kind", "種類";
    ANY_KIND = "Any kind", "すべての種類";
    WHO = "Who", "実行者";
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

/// A value that its form offers as a choice, in that form's words.
pub fn value(path: &str, value: &str) -> Option<String> {
    fn word<T: DeserializeOwned>(word: &str, name: fn(T) -> Text) -> Option<String> {
        serde_json::from_str(&format!("\"{word}\"")).ok().map(|word| name(word).into())
    }
    match path {
        "enabled"
        | "perCaller"
        | "holdChanges"
        | "access.apiKey"
        | "access.public"
        | "access.oauth.everyone"
        | "keepsPayloads"
        | "disabled" => value.parse().ok().map(yes_or_no),
        "role" => word(value, users::role_name),
        "transport.type" => word(value, transport_name),
        "transport.oauth.account" => word(value, mode_name),
        _ => None,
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
        "transport.oauth.account" => account::ACCOUNT,
        "transport.oauth.clientId" | "signIn.clientId" => common::CLIENT_ID,
        "transport.oauth.clientSecret" | "signIn.clientSecret" => common::CLIENT_SECRET,
        "transport.oauth.scopes" | "signIn.scopes" | "access.oauth.scopes" => common::SCOPES,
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
        "access.public" => endpoints::t::PUBLIC,
        "access.authorizer.expression" | "access.authorizer.function" => authorizer::t::AUTHORIZER,
        "access.oauth.provider" => Text("OAuth provider", "OAuth プロバイダー"),
        "access.oauth.audience" => oauth::t::AUDIENCE,
        "access.oauth.roles" => oauth::t::ROLES,
        "access.oauth.people" => oauth::t::USERS,
        "access.oauth.everyone" => oauth::t::EVERYONE,
        "keepsPayloads" => access::t::KEEP,
        "password" => common::PASSWORD,
        "role" => users::t::ROLE,
        "disabled" => users::t::DISABLED,
        "email" => users::t::EMAIL,
        "issuer" => providers::t::ISSUER,
        "owner" => keys::owner::t::OWNER,
        "connectedBy" => Text("Connected by", "接続したユーザー"),
        "acceptedTools" => Text("Accepted tools", "承認したツール"),
        "prefix" => Text("Starts with", "先頭の文字"),
        "endpoints" => keys::scope::t::ENDPOINTS,
        "deletedEndpoint" => Text("Deleted endpoint", "削除されたエンドポイント"),
        "callsPerMinute" => keys::edit::t::RATE,
        "expiresAt" => credential::t::EXPIRES,
        "signIn.roleClaim" => provider_form::t::CLAIM,
        "signIn.roleRules" => Text("Role rules", "ロールのルール"),
        _ => return None,
    })
}
