//! The settings that come from the editor.

use std::path::Path;
use std::sync::Arc;

use files::Options;
use serde_json::Value;
use tower_lsp_server::ls_types::ConfigurationItem;

use super::capabilities::NAME;
use super::server::Server;

impl Server {
    /// `settings` is our own section: `{"python": …}`.
    pub fn configure(&self, settings: &Value) {
        *self.editor_settings.lock() = settings.clone();
        let root = self.state.lock().folders.first().map(|(path, _)| path.clone()).unwrap_or_default();
        let options = chosen_options(settings, &root).unwrap_or_else(|problem| {
            let output = self.output.clone();
            self.background
                .spawn(async move { output.warn(format!("The editor's `python` setting is ignored: {problem}")) });
            None
        });
        self.update(|state| state.set_options(options.unwrap_or_else(|| self.options.clone())));
    }

    fn configure_again(self: &Arc<Self>, settings: &Value) {
        self.configure(settings);
        super::watching::start(self);
    }

    /// `settings` may hold our section, be our section, or be empty to say that we should ask for it.
    pub fn reconfigure(self: &Arc<Self>, settings: &Value) {
        if let Some(ours) = settings.get(NAME) {
            self.configure_again(ours);
        } else if ["python", "formatOnSave", "canonical"].iter().any(|key| !settings[key].is_null()) {
            self.configure_again(settings);
        } else if settings.is_null() && self.abilities().gives_configuration {
            let server = self.clone();
            self.background.spawn(async move {
                let item = ConfigurationItem { scope_uri: None, section: Some(NAME.into()) };
                let sections = server.client.configuration(vec![item]).await.unwrap_or_default();
                sections.iter().filter(|ours| !ours.is_null()).for_each(|ours| server.configure_again(ours));
            });
        }
    }
}

fn chosen_options(settings: &Value, root: &Path) -> Result<Option<Options>, String> {
    match &settings["python"] {
        Value::Null => Ok(None),
        Value::String(path) if path.is_empty() => Ok(None),
        Value::String(path) => {
            let options = Options { python: Some(root.join(path)) };
            options.validate().map_err(|error| error.to_string())?;
            Ok(Some(options))
        }
        other => Err(format!("it must be a path, not {other}")),
    }
}
