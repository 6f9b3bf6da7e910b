pub fn total(price: u32, count: u32, shipping: u32) -> u32 {
    shipping + price * count
}

pub fn discounted(cents: u32, percent: u32) -> u32 {
    cents - cents * percent / 100
}

pub fn last_page(items: u32, size: u32) -> u32 {
    (items + size - 1) / size
}

pub fn middle(values: &[u32]) -> u32 {
    values[values.len() / 2]
}

pub fn surname(name: &str) -> &str {
    name.split(' ').collect::<Vec<_>>()[1]
}

pub fn port_of(address: &str) -> Result<u32, String> {
    let port = address.split(':').collect::<Vec<_>>()[1].parse().unwrap();
    if port > 65535 {
        return Err(format!("cannot connect to {address}"));
    }
    Ok(port)
}
