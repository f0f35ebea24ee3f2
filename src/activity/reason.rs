//! Why a recorded call failed or was refused, in the reader's language.

use leptos::prelude::*;
use toolyard_api::{ActivityEntry, ReasonCode, Stage};

use crate::endpoints::{authorizer, describe_token_fault};
use crate::test_run::japanese;
use crate::ui;

pub fn view(entry: &ActivityEntry) -> Option<AnyView> {
    let translation = entry.reason_code.and_then(|code| translate(code, entry.stage));
    Some(ui::translated(entry.reason.clone()?, translation.map(str::to_owned)))
}

/// The English comes with the entry.
fn translate(code: ReasonCode, stage: Option<Stage>) -> Option<&'static str> {
    Some(match code {
        ReasonCode::Failure(code) => japanese::cause(stage?, code),
        ReasonCode::Authorizer(denial) => authorizer::describe(denial).1,
        ReasonCode::Token(fault) => describe_token_fault(fault).1,
        ReasonCode::InputRequired => "サーバーが追加の入力を求めました。",
        ReasonCode::NotOffered => {
            "このツールまたはメソッドは、この呼び出し元に提供されていません。"
        }
        ReasonCode::Held => "承認時と内容が異なるため、ツールセットがこのツールを保留しています。",
        ReasonCode::Closed => "このエンドポイントのアクセス方法はすべてオフです。",
        ReasonCode::NoCredential => {
            "Authorization: Bearer または X-API-Key に API キーが必要です。"
        }
        ReasonCode::NoToken => {
            "OAuth でサインインし、トークンを Authorization: Bearer で送る必要があります。"
        }
        ReasonCode::NotAKey => "認証情報が API キーではありません。キーは tyk_ で始まります。",
        ReasonCode::UnknownKey => "API キーが不明か、取り消しまたは再発行されています。",
        ReasonCode::ExpiredKey => "API キーの有効期限が切れています。",
        ReasonCode::OwnerDisabled => "API キーの所有者が無効になっています。",
        ReasonCode::OutOfScope => "この API キーでは、このエンドポイントを利用できません。",
        ReasonCode::OverLimit => "API キーの呼び出し数が上限を超えています。",
        ReasonCode::BadBody => "本文が大きすぎるか、時間内に届きませんでした。",
        ReasonCode::Withdrawn => "この認証情報では、このエンドポイントを利用できなくなりました。",
        ReasonCode::Unknown => return None,
    })
}
