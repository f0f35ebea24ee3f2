//! What the backend's English sentences on a failure say, in Japanese, going by its code.

use toolyard_api::{Failure, FailureCode, Stage, runtime_download};

use super::diagnosis::explain;

/// The cause without its subject, which is all that the activity and a viewer are told.
pub fn cause(stage: Stage, code: FailureCode) -> &'static str {
    match code {
        FailureCode::SecretMissing => "必要なシークレットが存在しません",
        FailureCode::CredentialRejected => "保存された認証情報を使用できません",
        FailureCode::RuntimeMissing => "ランタイムがインストールされていません",
        FailureCode::CommandNotFound => "コマンドが見つかりません",
        FailureCode::ConnectionRefused => "サーバーが接続を受け付けていません",
        FailureCode::Dns => "サーバーのホストが見つかりません",
        FailureCode::Redirected if stage != Stage::Model => "別のオリジンにリダイレクトされました",
        FailureCode::MoreScope => "サーバーが追加の権限を要求しています",
        FailureCode::PersonRequired => "各自のアカウントを使うため、個人のキーかトークンが必要です",
        FailureCode::ClientNeeded => "プロバイダーに独自のクライアントが必要です",
        FailureCode::Timeout => "時間内に応答がありませんでした",
        FailureCode::StepLimit => "エージェントがステップ数の上限に達しました",
        FailureCode::TokenLimit => "エージェントがトークン数の上限に達しました",
        _ => explain(&Failure::new(stage, code, "")).0.1,
    }
}

/// What the message adds to the diagnosis around it, which may be nothing. `None` where it quotes
/// a server, a script or the system, or where only its words tell one cause from another.
pub fn detail(failure: &Failure) -> Option<String> {
    use FailureCode::*;
    let subject = failure.subject.as_deref();
    let is_model = failure.stage == Stage::Model;
    match failure.code {
        CommandNotFound => Some(runtime_download(subject?).map_or_else(String::new, install_from)),
        Tls => Some(format!("{} との TLS ハンドシェイクに失敗しました。", subject?)),
        Network if !is_model => Some(format!("{} への接続に失敗しました。", subject?)),
        // It names where the server points to.
        HttpStatus if matches!(failure.http_status, Some(300..400)) => None,
        Protocol if failure.http_status.is_none() => None,
        InstallFailed if failure.output.is_empty() => None,
        SecretMissing | InstallFailed | Exited | ConnectionRefused | Dns | Network | Redirected
        | Unauthorized | Forbidden | SignInRequired | SignInAgain | MoreScope | HttpStatus
        | Html | Protocol | Timeout | RateLimited | StepLimit | TokenLimit => Some(String::new()),
        _ => None,
    }
}

fn install_from((runtime, address): (&str, &str)) -> String {
    format!("{runtime} は {address} からインストールできます。")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_server_or_a_script_said_is_never_replaced() {
        for code in [FailureCode::Rpc, FailureCode::ScriptLoad, FailureCode::Unknown] {
            assert_eq!(detail(&Failure::new(Stage::Call, code, "Out of stock")), None);
        }
    }
}
