//! `scenelens/physics`: a picture of each scene's colliders.

use serde_json::{Value, json};

use super::request::Request;

pub fn pictures(request: &Request) -> Option<Value> {
    let pictures = ide::physics::pictures(&request.session, request.target.file);
    Some(pictures.into_iter().map(|(class, svg)| json!({ "class": class, "svg": svg })).collect())
}
