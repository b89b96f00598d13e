//! The model's stand-in: an HTTP server that refuses every request, and passes on its body.
//!
//! A refusal needs no knowledge of any provider's protocol. Headers are read for the body's length
//! and go no further, because they may hold the user's keys.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use super::MAX_BYTES;

const REFUSAL: &str =
    r#"{"error":{"type":"invalid_request_error","code":400,"message":"recorded by whyconf"}}"#;

const MAX_HEAD_BYTES: u64 = 64 << 10;

#[derive(Debug, PartialEq, Eq)]
pub struct Received {
    /// Without the query, which may hold a key too.
    pub path: String,
    pub body: String,
}

/// Serves until the process exits.
pub fn serve(listener: TcpListener, report: impl Fn(Received) + Clone + Send + 'static) {
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let report = report.clone();
            // A connection that finds no thread, or breaks off, is only dropped.
            let _ = thread::Builder::new().spawn(move || answer(stream, report));
        }
    });
}

fn answer(mut stream: TcpStream, report: impl Fn(Received)) -> io::Result<()> {
    report(read_request(&mut BufReader::new(&stream))?);
    let head = format!(
        "HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\n\
         content-length: {}\r\nconnection: close\r\n\r\n",
        REFUSAL.len()
    );
    stream.write_all((head + REFUSAL).as_bytes())
}

fn read_request(stream: &mut impl BufRead) -> io::Result<Received> {
    let mut head = Vec::new();
    let mut limited = stream.take(MAX_HEAD_BYTES);
    while !head.ends_with(b"\r\n\r\n") {
        if limited.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 200];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        let mut headers = request.headers.iter();
        let found = headers.find(|header| header.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(found.value).ok()
    };
    let mut stream = stream.take(MAX_BYTES);
    let mut body = Vec::new();
    if header("transfer-encoding").is_some() {
        read_chunks(&mut stream, &mut body)?;
    } else if let Some(length) = header("content-length") {
        let length = length.parse().map_err(io::Error::other)?;
        stream.take(length).read_to_end(&mut body)?;
    }
    let target = request.path.unwrap_or_default();
    Ok(Received {
        path: target.split('?').next().unwrap_or_default().to_owned(),
        body: String::from_utf8_lossy(&body).into_owned(),
    })
}

fn read_chunks(stream: &mut impl BufRead, body: &mut Vec<u8>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        stream.read_until(b'\n', &mut line)?;
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&line) else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        stream.take(size).read_to_end(body)?;
        stream.skip_until(b'\n')?;
        if size == 0 {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_body_and_neither_headers_nor_query() {
        let whole = "POST /v1?key=k HTTP/1.1\r\nX-Key: k\r\nContent-Length: 5\r\n\r\nhello";
        let chunked = "POST /v1 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n\
                       2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n";
        for request in [whole, chunked] {
            let expected = Received {
                path: "/v1".to_owned(),
                body: "hello".to_owned(),
            };
            assert_eq!(read_request(&mut request.as_bytes()).unwrap(), expected);
        }
    }

    #[test]
    fn a_request_that_breaks_off_or_never_ends_is_an_error() {
        let broken = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nhe";
        assert!(read_request(&mut broken.as_bytes()).is_err());
        assert!(read_request(&mut BufReader::new(io::repeat(b'a'))).is_err());
    }
}
