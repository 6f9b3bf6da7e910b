const { expect } = require('chai');
const logic = require('../src/logic');

it('total', () => expect(logic.total([[250, 2], [100, 3]])).to.equal(800));
it('discounted', () => expect(logic.discounted(2000, 10)).to.equal(1800));
it('last page', () => expect([10, 11].map((items) => logic.lastPage(items, 10))).to.eql([1, 2]));
it('median', () => expect(logic.median([9, 1, 5])).to.equal(5));
it('surname', () => expect(logic.surname('first last')).to.equal('LAST'));
it('is late', () => expect(logic.isLate('2020-01-01', '2020-01-02')).to.equal(true));
it('port of', () => expect(logic.portOf('localhost:5432')).to.equal(5432));
