//! Messages survive any stray text around them and any split into chunks.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use toolyard_mcp::framing::{Event, Events, Piece, TooLarge, split_line};

use crate::support::{Yard, faulty, server};

fn noise(rng: &mut Rng, most: usize) -> String {
    let bits = ["{", "}", "\"", "\\", "[", ":", ",", " ", "a", "日本", "😀", "{\"id\":1}", "data:"];
    (0..rng.usize(..=most)).map(|_| rng.choice(bits).unwrap()).collect()
}

fn message(rng: &mut Rng) -> String {
    let nested = json!({"jsonrpc": "2.0", "id": 0, "result": noise(rng, 6)});
    let result = json!({noise(rng, 4): [noise(rng, 12), nested]});
    json!({"jsonrpc": "2.0", "id": rng.u32(..), "result": result}).to_string()
}

fn pieces(line: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut messages, mut strays) = (Vec::new(), Vec::new());
    split_line(line, |piece| match piece {
        Piece::Message(text, _) => messages.push(text.trim()),
        Piece::Stray(text) => strays.push(text.trim()),
    });
    (messages, strays)
}

#[test]
fn stray_text_beside_messages_loses_none_of_them() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3_000 {
        let messages: Vec<_> = (0..rng.usize(1..4)).map(|_| message(&mut rng)).collect();
        let (before, after) = messages.split_at(rng.usize(..=messages.len()));
        let stray = noise(&mut rng, 10);
        let line =
            [&before.concat(), &stray, &after.concat(), rng.choice(["", "\r"]).unwrap()].concat();
        let (found, strays) = pieces(&line);
        assert_eq!(found, messages, "{line}");
        assert_eq!(strays.concat(), stray.trim(), "{line}");
    }
}

#[test]
fn the_pieces_of_any_damaged_line_add_up_to_it() {
    let mut rng = Rng::with_seed(3);
    let visible = |text: &str| text.replace(char::is_whitespace, "");
    for _ in 0..3_000 {
        let mut line: Vec<char> = (message(&mut rng) + &message(&mut rng)).chars().collect();
        let start = rng.usize(..line.len());
        let end = rng.usize(start..=line.len().min(start + 5));
        line.splice(start..end, noise(&mut rng, 3).chars());
        let (line, mut joined) = (String::from_iter(line), String::new());
        split_line(&line, |(Piece::Message(text, _) | Piece::Stray(text))| joined += text);
        assert_eq!(visible(&joined), visible(&line));
    }
}

#[tokio::test]
async fn a_childs_reply_survives_any_split_into_writes() {
    let mut rng = Rng::with_seed(4);
    let (yard, target) = (Yard::new(), server(faulty(&[])));
    for _ in 0..40 {
        let text = noise(&mut rng, 20) + "語\n\\\u{2028}\u{2029}😀";
        let sizes: Vec<_> = (0..30).map(|_| rng.usize(1..10)).collect();
        let (stray, end) = (noise(&mut rng, 4), rng.choice(["\n", "\r\n"]));
        let arguments = json!({"text": text, "stray": stray, "end": end, "sizes": sizes});
        assert_eq!(yard.call(&target, "dribble", arguments).await.unwrap(), text);
    }
}

#[test]
fn a_structured_log_line_is_not_a_message() {
    let line = r#"{"id":1,"method":"GET","result":200}"#;
    assert_eq!(pieces(line), (vec![], vec![line]));
}

fn feed_in_chunks(events: &mut Events, mut rest: &[u8], rng: &mut Rng) -> Result<(), TooLarge> {
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rng.usize(..=rest.len().min(9)));
        events.feed(chunk)?;
        rest = after;
    }
    Ok(())
}

#[test]
fn events_survive_any_line_ending_and_any_split() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1_000 {
        let end = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let mut stream = rng.choice(["", "\u{feff}"]).unwrap().to_owned();
        let mut sent = Vec::new();
        for id in 0..rng.usize(1..6) {
            let lines: Vec<_> = (0..rng.usize(1..4)).map(|_| noise(&mut rng, 8)).collect();
            let name = rng.choice(["", "message"]).unwrap();
            stream += &format!("id:{id}{end}: comment{end}event: {name}{end}unknown{end}");
            stream.extend(lines.iter().map(|line| format!("data: {line}{end}")));
            stream += &end.repeat(rng.usize(1..3));
            sent.push(Event { name: name.to_owned(), data: lines.join("\n") });
        }
        stream += &format!("id: unfinished{end}data: cut{end}");

        let mut events = Events::new(1_000);
        feed_in_chunks(&mut events, stream.as_bytes(), &mut rng).unwrap();
        assert_eq!(events.last_id, Some((sent.len() - 1).to_string()), "{stream:?}");
        assert_eq!(std::iter::from_fn(|| events.pop()).collect::<Vec<_>>(), sent, "{stream:?}");
    }
}

#[test]
fn any_bytes_give_the_same_events_and_refusal_whole_or_in_chunks() {
    let fields: [&[u8]; 6] = [b"\ndata:", b"\ndata", b"\nid: ", b"\nevent:", b"\nretry:", b":"];
    let ends: [&[u8]; 4] = [b"\n", b"\r", b"\r\n", b"\n\n"];
    let rest: [&[u8]; 7] = [b" ", b"12", b"\0", b"\xff", b"\xe8\xaa", b"\x9e", b"\xef\xbb\xbf"];
    let bits = [&fields[..], &ends, &rest].concat();
    let mut rng = Rng::with_seed(5);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..5_000 {
        let stream: Vec<u8> = (0..30).flat_map(|_| rng.choice(&bits).unwrap().to_vec()).collect();
        let (mut whole, mut chunked) = (Events::new(16), Events::new(16));
        let outcome = whole.feed(&stream);
        assert_eq!(feed_in_chunks(&mut chunked, &stream, &mut rng), outcome, "{stream:?}");
        assert_eq!((&chunked.last_id, chunked.retry), (&whole.last_id, whole.retry), "{stream:?}");
        let [whole, chunked] = [whole, chunked]
            .map(|mut events| std::iter::from_fn(|| events.pop()).collect::<Vec<_>>());
        assert_eq!(chunked, whole, "{stream:?}");
        read += whole.len();
        refused += usize::from(outcome.is_err());
    }
    assert!(read > 1_000 && refused > 100, "{read} read, {refused} refused");
}

#[test]
fn a_resumed_stream_keeps_its_place_and_drops_the_unfinished_event() {
    let mut events = Events::new(100);
    events.feed(b"id: 7\nretry: 250\n\ndata: cut").unwrap();
    events.resume();
    events.feed(b"data: whole\n\n").unwrap();
    assert_eq!(events.pop().unwrap().data, "whole");
    assert_eq!(events.last_id.as_deref(), Some("7"));
    assert_eq!(events.retry, Some(Duration::from_millis(250)));
}

#[test]
fn an_event_past_the_limit_is_refused_in_one_line_or_many() {
    assert_eq!(Events::new(20).feed(&[b'x'; 21]), Err(TooLarge));
    assert_eq!(Events::new(20).feed(&b"data: 1234\n".repeat(5)), Err(TooLarge));
}
