const dayjs = require('dayjs');

exports.total = (prices) => prices.reduce((sum, [price, count]) => sum + price * count, 0);
exports.discounted = (cents, percent) => cents - (cents * percent) / 100;
exports.lastPage = (items, size) => Math.floor((items + size - 1) / size);
exports.median = (values) => [...values].sort()[Math.floor(values.length / 2)];
exports.surname = (name) => name.split(' ')[1].toUpperCase();
exports.isLate = (due, now) => dayjs(due) < dayjs(now);
exports.portOf = (address) => {
  const port = Number(address.split(':')[1]);
  if (port > 65535) throw new Error(`cannot connect to ${address}`);
  return port;
};
