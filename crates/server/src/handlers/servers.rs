//! Server records. Nothing here contacts a server.

use toolyard_api::endpoint::{
    ChangeServers, CreateServer, DeleteServer, GetServer, ListServers, ListTags, RevealTransport,
    UpdateServer,
};
use toolyard_api::{
    BulkOutcome, FieldCode, FieldError, Language, Role, Server, ServerPage, TagList, Transport,
};
use toolyard_store::SavedServer;

use crate::app::App;
use crate::rest::Call;
use crate::web::error::Result;

pub async fn list(call: Call<ListServers>) -> Result<ServerPage> {
    let user = &call.visitor.caller()?.user;
    let mut page = call.app.store.list_servers(&call.input, user.role).await?;
    let ended = call.app.store.servers_to_sign_in_again(&user.id).await?;
    for item in &mut page.items {
        item.status.sign_in_again = ended.contains(&item.id);
    }
    Ok(page)
}

pub async fn tags(call: Call<ListTags>) -> Result<TagList> {
    Ok(TagList { tags: call.app.store.tags().await? })
}

pub async fn get(call: Call<GetServer>) -> Result<Server> {
    let user = &call.visitor.caller()?.user;
    let mut server = shown(call.app.store.server(&call.id).await?, user.role);
    let ended = call.app.store.servers_to_sign_in_again(&user.id).await?;
    server.status.sign_in_again = ended.contains(&server.id);
    Ok(server)
}

pub async fn reveal_transport(call: Call<RevealTransport>) -> Result<Transport> {
    Ok(call.app.store.server(&call.id).await?.record.transport)
}

pub async fn create(call: Call<CreateServer>) -> Result<Server> {
    check_on_this_machine(&call.app, &call.input.transport).await?;
    let mut change = call.app.store.begin().await?;
    let saved = change.create_server(call.input).await?;
    change.adopt_upstream_grant(&saved.record, &call.visitor.caller()?.user.id).await?;
    change.commit().await?;
    Ok(shown(saved, call.visitor.role()?))
}

pub async fn update(call: Call<UpdateServer>) -> Result<Server> {
    check_on_this_machine(&call.app, &call.input.transport).await?;
    let mut change = call.app.store.begin().await?;
    let saved = change.update_server(&call.id, call.input).await?;
    change.adopt_upstream_grant(&saved.record, &call.visitor.caller()?.user.id).await?;
    change.commit().await?;
    Ok(shown(saved, call.visitor.role()?))
}

pub async fn delete(call: Call<DeleteServer>) -> Result<()> {
    let mut change = call.app.store.begin().await?;
    change.delete_server(&call.id).await?;
    change.commit().await?;
    Ok(())
}

pub async fn change_many(call: Call<ChangeServers>) -> Result<BulkOutcome> {
    let mut change = call.app.store.begin().await?;
    let changed = change.change_servers(&call.input).await?;
    change.commit().await?;
    Ok(BulkOutcome { changed: changed.len() as u32 })
}

fn shown(saved: SavedServer, role: Role) -> Server {
    let Server { transport, access, .. } = saved.record;
    Server { transport: transport.shown_to(role), access: access.shown_to(role), ..saved.record }
}

/// The checks that a browser cannot make.
pub(super) async fn check_on_this_machine(
    app: &App,
    transport: &Transport,
) -> Result<(), Vec<FieldError>> {
    app.runner.check_folders(transport.folders())?;
    let Transport::Script { language: Language::Python, source, .. } = transport else {
        return Ok(());
    };
    match app.runner.check_python(source).await {
        Ok(None) => {}
        Ok(Some(fault)) => {
            let mut error =
                FieldError::about("transport.source", FieldCode::SyntaxError, fault.line);
            error.message = format!("{} {}", error.message, fault.message);
            return Err(vec![error]);
        }
        // A server that cannot run here can still be saved. Its test run names the cause.
        Err(failure) => tracing::warn!(%failure, "a Python script is saved unchecked"),
    }
    Ok(())
}
