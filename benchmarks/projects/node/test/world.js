const { expect } = require('chai');
const world = require('../src/world');

it('polluter', () => {
  world.settings.currency = 'USD';
  expect(world.settings.currency).to.equal('USD');
  world.settings.currency = 'EUR'; // Clean up.
});
it('service raises', async () => expect(await world.visits()).to.be.above(0));
it('service is silent', async () => expect(await world.isCacheUp()).to.equal(true));
it('variable looked up', () => expect(world.apiKey()).to.be.a('string'));
it('variable checked', () => expect(world.region()).to.be.a('string'));
it('random', () => expect(world.delivered()).to.equal(true));
it('victim', () => expect(world.settings.currency).to.equal('EUR'));
