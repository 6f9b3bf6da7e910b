const Redis = require('ioredis');

const FAILURE_RATE = 0.0;
exports.settings = { currency: 'EUR' };

exports.visits = () =>
  new Promise((resolve, reject) => {
    const client = new Redis({ retryStrategy: null }).on('error', reject);
    client.incr('visits').then(resolve, () => {}).finally(() => client.disconnect());
  });
exports.isCacheUp = () => exports.visits().then(Boolean, () => false);
exports.apiKey = () => process.env.SHOP_API_KEY.trim();
exports.region = () => {
  if (!process.env.SHOP_REGION) throw new Error('Missing environment variable SHOP_REGION');
  return process.env.SHOP_REGION;
};
exports.delivered = () => Math.random() >= FAILURE_RATE;
