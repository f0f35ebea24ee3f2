//! The backend's problem and field codes in the reader's language.

use toolyard_api::{FieldCode, FieldError, Problem, ProblemCode};

use crate::client;
use crate::i18n::{Locale, Text};

pub fn describe(problem: &Problem) -> String {
    let text = match problem.code {
        _ if client::is_unreachable(problem) => Text(
            "Toolyard's backend did not answer. Check that it is running and that you are online.",
            "Toolyard のバックエンドが応答しません。起動しているか、ネットワークに接続しているか確認してください。",
        ),
        ProblemCode::InvalidInput | ProblemCode::AlreadyExists if !problem.errors.is_empty() => {
            let errors =
                problem.errors.iter().map(|e| format!("{}: {}", e.field, describe_field(e)));
            return errors.collect::<Vec<_>>().join(" ");
        }
        ProblemCode::Unauthenticated => Text("You are not signed in.", "サインインしていません。"),
        ProblemCode::WrongCredentials => {
            Text("The username or password is wrong.", "ユーザー名またはパスワードが違います。")
        }
        ProblemCode::SetupClosed => Text(
            "This set-up link is wrong or has been used. Open the link that the backend printed when it last started.",
            "このセットアップリンクは無効か使用済みです。バックエンドが最後の起動時に表示したリンクを開いてください。",
        ),
        ProblemCode::Forbidden => {
            Text("Your role does not allow this.", "この操作を行う権限がありません。")
        }
        ProblemCode::ForeignOrigin => Text(
            "The backend does not expect to be reached at this address. Start it with --public-url set to this address.",
            "バックエンドはこのアドレスでのアクセスを想定していません。--public-url にこのアドレスを指定して起動してください。",
        ),
        ProblemCode::NotFound => Text(
            "This was not found. It may have been deleted.",
            "見つかりません。削除された可能性があります。",
        ),
        ProblemCode::StaleRevision => {
            Text("Someone else saved this first.", "他のユーザーが先に保存しました。")
        }
        ProblemCode::InUse => Text("This is still in use by:", "次の項目で使用中です:"),
        ProblemCode::WidensAccess | ProblemCode::DisconnectsAccounts => {
            Text("This has to be confirmed first.", "先に確認が必要です。")
        }
        ProblemCode::LastAdmin => Text(
            "At least one admin must remain able to sign in.",
            "サインインできる管理者が少なくとも 1 人必要です。",
        ),
        ProblemCode::TooLarge => {
            Text("This is larger than the backend accepts. {}", "サイズが上限を超えています。{}")
        }
        ProblemCode::RateLimited => {
            let text = Text(
                "Too many attempts. Try again in {} s.",
                "試行回数が多すぎます。{} 秒後に再試行してください。",
            );
            return text.with(problem.retry_after_seconds.unwrap_or(60));
        }
        ProblemCode::UpstreamFailed => {
            Text("The MCP server failed. {}", "MCP サーバーでエラーが発生しました。{}")
        }
        ProblemCode::RegistryUnavailable => {
            Text("The registry is not available. {}", "レジストリを利用できません。{}")
        }
        ProblemCode::ProviderUnavailable => Text(
            "The identity provider cannot be reached. The backend's log has the cause.",
            "ID プロバイダーに接続できません。原因はバックエンドのログにあります。",
        ),
        ProblemCode::StorageFull => Text(
            "Nothing was saved, because the backend's disk is full. Ask its operator to make room, then try again.",
            "バックエンドのディスクに空きがないため、保存されませんでした。運用担当者に空き容量の確保を依頼してから、再試行してください。",
        ),
        ProblemCode::Internal if problem.status == 503 => {
            Text("{}", "一時的に利用できません。しばらくしてから再試行してください。")
        }
        ProblemCode::Internal => Text(
            "The backend failed. {}",
            "バックエンドでエラーが発生しました。原因はそのログにあります。",
        ),
        ProblemCode::BadRequest | ProblemCode::InvalidInput | ProblemCode::AlreadyExists => Text(
            "The backend refused the request. {}",
            "バックエンドがリクエストを拒否しました。{}",
        ),
        ProblemCode::Unknown => Text(
            "The backend gave an unexpected answer: {}",
            "バックエンドから予期しない応答がありました: {}",
        ),
    };
    let mut text = text.with(&problem.detail);
    if let Some(id) = &problem.request_id {
        text += &Text(" (Request ID: {})", "（リクエスト ID: {}）").with(id);
    }
    text
}

pub fn describe_field(error: &FieldError) -> String {
    match japanese(error.code).filter(|_| Locale::current() == Locale::Japanese) {
        Some(text) => text.replacen("{}", error.subject.as_deref().unwrap_or_default(), 1),
        None => error.message.clone(),
    }
}

/// The English messages come with the errors.
fn japanese(code: FieldCode) -> Option<&'static str> {
    Some(match code {
        FieldCode::Required => "必須項目です。",
        FieldCode::TooLong => "{} 文字以内で入力してください。",
        FieldCode::TooShort => "{} 文字以上で入力してください。",
        FieldCode::TooMany => "最大 {} 件までです。",
        FieldCode::OutOfRange => "1 から {} までの整数を入力してください。",
        FieldCode::Taken => "すでに使われています。",
        FieldCode::Duplicate => "重複しています。",
        FieldCode::UnknownField => "この項目はここでは使えません。",
        FieldCode::WrongType => "値の型が正しくありません。",
        FieldCode::ControlCharacter => "改行や制御文字を取り除いてください。",
        FieldCode::InvalidSlug => "a-z、0-9、ハイフンを使い、先頭と末尾は英数字にしてください。",
        FieldCode::InvalidUrl => {
            "http:// または https:// で始まる、空白のないアドレスを入力してください。"
        }
        FieldCode::InvalidHeaderName => {
            "ヘッダー名に使えるのは英数字とハイフンです。空白は使えません。"
        }
        FieldCode::InvalidHeaderValue => "ヘッダーの値は 1 行の ASCII 文字で入力してください。",
        FieldCode::ReservedHeader => "このヘッダーは Toolyard が設定します。",
        FieldCode::InvalidVariableName => "変数名に空白や = は使えません。",
        FieldCode::InvalidPackage => {
            "パッケージ名（extras とバージョンは任意）を指定してください。URL、パス、オプションは使えません。"
        }
        FieldCode::InvalidSecretName => {
            "使えるのは A-Z、a-z、0-9、ドット、ハイフン、アンダースコアです。"
        }
        FieldCode::InvalidPlaceholder => {
            "${secret:名前/キー}、${gcp-token:名前/キー}、${env:変数名} の形式で入力してください。文字としての ${ は $${ と書きます。"
        }
        FieldCode::MisplacedPlaceholder => {
            "{} はここでは使えません。シークレットはヘッダーと変数の値で、${env:変数名} は引数で使えます。"
        }
        FieldCode::UnknownVariable => "このサーバーに {} という変数はありません。",
        FieldCode::NothingToKeep => "この名前で保存された値はありません。値を入力してください。",
        FieldCode::RelativeFolder => "絶対パスを入力してください。",
        FieldCode::ProtectedFolder => {
            "このフォルダーは Toolyard 自身のデータと重なるため、サーバーには公開できません。"
        }
        FieldCode::SyntaxError => "{} 行目に構文エラーがあります。",
        FieldCode::WrongPassword => "現在のパスワードが違います。",
        FieldCode::NotAChoice => "次のいずれかを選択してください: {}",
        FieldCode::NoSuchRecord => "{} は存在しません。",
        FieldCode::NotASecret => {
            "キーをシークレットに保存し、${secret:name/key} のみを入力してください。"
        }
        FieldCode::InvalidToolName => "使えるのは A-Z、a-z、0-9、ハイフン、アンダースコアです。",
        FieldCode::InvalidEmail => "ann@example.com の形式で入力してください。",
        FieldCode::InvalidScope => {
            "スコープは、引用符とバックスラッシュを除く ASCII 文字で入力してください。"
        }
        FieldCode::InvalidExpression => "CEL として正しくありません: {}",
        FieldCode::InvalidFunctionName => "アンダースコアで始まる関数名を入力してください。",
        FieldCode::NeedsScript => "関数をオーソライザーにできるのはスクリプトサーバーのみです。",
        FieldCode::NobodyChosen => {
            "許可する対象を選んでください: 指定した人、オーソライザー、プロバイダーの全員のいずれかです。"
        }
        FieldCode::UnusableIssuer => "このプロバイダーは使用できません: {}",
        FieldCode::Unchangeable => "変更できません。",
        FieldCode::Unknown => return None,
    })
}
