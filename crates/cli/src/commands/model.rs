//! `eddy model`.

use anyhow::Result;
use eddy::{HUB_MODELS, HubModel, Memory};
use serde_json::json;

use crate::context::Context;
use crate::failure::bad_usage;
use crate::output::{self, BOLD, DIM, Page, WARN, count, say};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download a model from Hugging Face, switch it on, and make the vectors
    Get {
        /// `english` (91 MB) or `multilingual` (480 MB)
        #[arg(default_value = HUB_MODELS[0].name)]
        name: String,
    },
    /// Delete the downloaded model and the vectors; search then goes by words alone
    Remove,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    match &args.action {
        None => show(&context.memory()?, context),
        Some(Action::Get { name }) => get(name, context),
        Some(Action::Remove) => remove(context),
    }
}

fn get(name: &str, context: &Context) -> Result<()> {
    context.refuse_demo("model get")?;
    let Some(model) = HubModel::named(name) else {
        let names = HUB_MODELS.map(|model| format!("`{}`", model.name)).join(" and ");
        return Err(bad_usage(
            format!("there is no model named `{name}`"),
            format!("eddy downloads {names}. For another, name its folder in the setting `model`."),
        ));
    };
    let bar = progress::download(model.name, model.bytes());
    let folder = context.eddy.get_model(&model, |bytes| bar.set_position(bytes))?;
    drop(bar);
    let memory = context.memory()?;
    if memory.model_folder() == Some(&folder) {
        memory.embed_all()?;
    } else {
        let mut page = Page::default();
        say!(page, "{WARN}Downloaded, but not in use: the setting `model` names another.{WARN:#}");
        output::to_stderr(&page)?;
    }
    show(&memory, context)
}

fn remove(context: &Context) -> Result<()> {
    context.refuse_demo("model remove")?;
    let removed = context.eddy.remove_model(&context.open_memory()?)?;
    let setting = &context.config().model;
    if context.json {
        return output::json(&json!({"removed": removed, "path": setting}));
    }
    let mut page = Page::default();
    match removed {
        true => say!(page, "Removed the model and its vectors."),
        false => say!(page, "No model is downloaded. Any vectors were removed."),
    }
    if let Some(folder) = setting {
        let folder = eddy_quote::plain(folder.as_str());
        say!(page, "The setting `model` (or EDDY_MODEL) still names {folder}. Unset it too.");
    }
    page.print()
}

fn show(memory: &Memory, context: &Context) -> Result<()> {
    let (name, unembedded) = (context.eddy.model_name(), memory.unembedded()?);
    if context.json {
        return output::json(&json!({
            "name": name,
            "path": memory.model_folder(),
            "from_setting": context.config().model.is_some(),
            "unembedded": unembedded,
            "available": HUB_MODELS,
        }));
    }
    let mut page = Page::default();
    match name.zip(memory.model_folder()) {
        None => say!(page, "No model is on, so search goes by words alone."),
        Some((name, folder)) => {
            let [name, folder] = [&name, folder.as_str()].map(eddy_quote::one_line);
            say!(page, "Search by meaning is on, with the model {BOLD}{name}{BOLD:#} in {folder}.");
            match unembedded {
                0 => say!(page, "Every conversation has its vectors."),
                _ => say!(page, "{}", still_to_embed(unembedded)),
            }
        }
    }
    say!(page);
    for model in HUB_MODELS {
        let megabytes = (model.bytes() as f64 / 1e6).round();
        let (name, languages) = (model.name, model.languages);
        say!(page, "  eddy model get {name:<13}{megabytes:>4} MB  {DIM}{languages}{DIM:#}");
    }
    page.print()
}

pub fn still_to_embed(conversations: usize) -> String {
    let conversations = count(conversations, "conversation");
    format!("Vectors are missing for {conversations}: `eddy index` makes them now.")
}
