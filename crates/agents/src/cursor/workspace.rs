//! A workspace's own store, which until the end of 2024 held its chats whole.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::stamp;
use trajectory_format::sqlite::{Database, Session};
use trajectory_format::{Agent, Error, Options, Reading};

use super::chat::{self, Chat};
use super::rows;
use crate::logs::json::Json;
use crate::sources::Store;
use crate::workspaces;

pub const COMPOSERS: &str = "composer.composerData";
const PANEL: &str = "workbench.panel.aichat.view.aichat.chatdata";

pub struct Chats {
    agent: &'static Agent,
    storage: Utf8PathBuf,
    /// The id and the JSON of each chat that has messages.
    chats: Vec<(String, String)>,
}

impl Chats {
    pub fn open(agent: &'static Agent, path: &Utf8Path) -> Result<Self, Error> {
        let (composers, panel) = Database::at(path)?
            .snapshot(|db| Ok((rows::item(db, COMPOSERS)?, rows::item(db, PANEL)?)))?;
        let lists = [Json::new(&composers).get("allComposers"), Json::new(&panel).get("tabs")];
        let chats = lists.into_iter().flat_map(Json::items).filter_map(|json| {
            let chat: Chat = json.parse();
            chat.conversation.items().first()?;
            Some((chat.composer_id.string()?, json.shown().into_owned()))
        });
        Ok(Self { agent, storage: path.with_file_name(""), chats: chats.collect() })
    }
}

impl Store for Chats {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        let session = |(id, json): &(String, String)| Session {
            id: id.clone(),
            revision: stamp::digest(0, json).to_string(),
        };
        Ok(self.chats.iter().map(session).collect())
    }

    fn read(&self, id: &str, options: &Options) -> Result<Reading, Error> {
        let found = self.chats.iter().find(|(own, _)| own == id);
        let (_, json) = found.ok_or_else(|| Error::NoSession(id.to_owned()))?;
        let mut dialogue = chat::dialogue(self.agent, id, options);
        workspaces::assign(workspaces::folders(&self.storage), &mut dialogue.builder.head);
        chat::read(&Json::new(json).parse(), &[], &|_| None, dialogue)
    }
}
