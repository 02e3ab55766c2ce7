require 'revenue'

RSpec.describe 'revenue' do
  it('skips cancelled orders') { expect(revenue([{ total: 5 }, { total: 7, cancelled: true }])).to eq(5) }
end
