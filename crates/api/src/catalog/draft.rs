//! A transport with slots, and the questions that fill them.

use super::Note;
use crate::{Transport, placeholder};

words! {
    /// A part of a transport.
    #[derive(Default)]
    pub enum Place {
        /// The address up to its query.
        Url,
        /// One parameter of the address's query.
        Query,
        Header,
        Command,
        Argument,
        #[default]
        Variable,
        /// A script's code.
        Source,
    }

    #[derive(Default)]
    pub enum InputFormat {
        Number,
        /// `true` or `false`, passed as that word.
        Boolean,
        /// `true` passes a flag that takes no value, and `false` leaves it out.
        Switch,
        /// A path on the backend's machine.
        Filepath,
        /// A whole address or several parts of one, so it is not percent-encoded.
        Address,
        #[default]
        #[serde(other)]
        String,
    }
}

records! {
    #[derive(PartialEq)]
    pub struct Draft {
        /// What would run, for review: defaults applied, each required slot as `{name}`, and
        /// unanswered optional parts absent. With no inputs it can be saved as it is.
        pub transport: Transport,
        #[serde(default)]
        pub inputs: Vec<Input>,
        #[serde(default)]
        pub notes: Vec<Note>,
        /// How the answers make the address, command, arguments, headers, variables and source. It is
        /// empty when there are no inputs.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub template: Vec<Row>,
    }

    /// A question for the person who adds the server.
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Input {
        /// Unique within its draft.
        pub name: String,
        pub description: String,
        pub required: bool,
        /// The answer is stored in a secret, except in an address, command or source, which take none.
        pub secret: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub default: Option<String>,
        /// An example, which is never used as the value.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub placeholder: Option<String>,
        /// When there are any, the answer is one of them.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub choices: Vec<String>,
        pub format: InputFormat,
        /// Each line of the answer repeats the argument.
        pub repeated: bool,
        /// Where the answer first goes.
        pub place: Place,
        /// The header, variable or flag there, if it has a name.
        pub target: String,
    }

    /// One part of a transport. It is left out unless all of its inputs have a value.
    #[derive(PartialEq)]
    pub struct Row {
        pub place: Place,
        /// The name of a header or variable, or the flag that goes before an argument.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub name: String,
        pub value: Vec<Piece>,
    }

    #[derive(PartialEq)]
    pub enum Piece {
        /// Literal text, whatever it looks like.
        Text(String),
        /// The answer to the input of this name.
        Input(String),
        /// A placeholder that stays one, as it is typed.
        Placeholder(String),
    }
}

impl Draft {
    /// The secrets that it refers to, in its optional parts too.
    pub fn secret_names(&self) -> impl Iterator<Item = &str> {
        let pieces = self.template.iter().flat_map(|row| &row.value);
        let kept = pieces.filter_map(|piece| match piece {
            Piece::Placeholder(text) => Some(text),
            Piece::Text(_) | Piece::Input(_) => None,
        });
        let values = self.transport.pairs().values().chain(kept);
        values.flat_map(|value| placeholder::secret_refs(value)).map(|entry| entry.name)
    }
}

impl Place {
    /// Whether a value here can come from a secret.
    pub fn takes_secrets(self) -> bool {
        matches!(self, Self::Header | Self::Argument | Self::Variable)
    }
}

impl Row {
    /// The names of the inputs that this row needs.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.value.iter().filter_map(|piece| match piece {
            Piece::Input(name) => Some(name.as_str()),
            Piece::Text(_) | Piece::Placeholder(_) => None,
        })
    }
}
