use std::{env, io, net::TcpStream, sync::Mutex};

const FAILURE_RATE: f64 = 0.0;
pub static CURRENCY: Mutex<&str> = Mutex::new("EUR");

pub fn connect() -> io::Result<TcpStream> {
    TcpStream::connect("127.0.0.1:6379")
}

pub fn api_key() -> String {
    env::var("SHOP_API_KEY").unwrap()
}

pub fn region() -> String {
    env::var("SHOP_REGION").expect("SHOP_REGION must be set")
}

pub fn delivered() -> bool {
    fastrand::f64() >= FAILURE_RATE
}
