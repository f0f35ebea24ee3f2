//! The frame that a toolset's page and an agent's share.

use leptos::prelude::*;
use toolyard_api::{Feature, RecordLink};

use super::{AccessTab, ConnectButton, public_badge};
use crate::activity::{ActivityTable, Scope};
use crate::history::{self, HistoryTab};
use crate::i18n::{Text, common};
use crate::routes::Route;
use crate::ui::{self, LinkButton, PageHeader, Tabs};
use crate::{backend, navigation};

pub struct RecordFrame {
    pub record: RecordLink,
    pub slug: String,
    pub description: String,
    pub enabled: bool,
    pub public: bool,
    pub delete_button: AnyView,
    pub edit: Route,
}

impl RecordFrame {
    /// The page, around the record's own first tab.
    pub fn view(self, label: Text, first: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
        let route = Route::of(&self.record);
        let crumbs = vec![(route.title().into(), route.section().href())];
        let Self { record: RecordLink { id, name, .. }, slug, .. } = self;
        let mut tabs = vec![("", label), ("access", common::ACCESS)];
        tabs.extend(backend::offers(Feature::Activity).then_some(("activity", common::ACTIVITY)));
        tabs.extend(ui::has_history().then_some(("history", history::t::HISTORY)));
        let (tab, choice) = navigation::tabs(route, tabs);
        let is_public = RwSignal::new(self.public);
        let status =
            (ui::off_badge(self.enabled), move || public_badge(is_public.get())).into_any();
        let edit = view! { <LinkButton label=common::EDIT href=self.edit.href() /> };
        let actions = backend::can_write().then_some((self.delete_button, edit));
        let connect = view! { <ConnectButton id=id.clone() /> };
        let subtitle = view! { <p class="subtitle"><code>{slug.clone()}</code> <span>{self.description}</span></p> };
        let panel = move || match tab.get() {
            "access" => view! { <AccessTab id=id.clone() is_public /> }.into_any(),
            "activity" => {
                view! { <ActivityTable scope=Scope::Endpoint(slug.clone()) /> }.into_any()
            }
            "history" => view! { <HistoryTab id=id.clone() /> }.into_any(),
            _ => first(),
        };
        view! {
            <PageHeader title=name crumbs status>{actions} {connect}</PageHeader>
            {subtitle}
            <Tabs label=common::SECTIONS choice>{panel}</Tabs>
        }
        .into_any()
    }
}
