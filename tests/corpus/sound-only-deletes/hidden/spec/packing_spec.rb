require 'packing'

RSpec.describe 'packing_list' do
  it('has free items') { expect(packing_list([{ name: 'soap', price: 0 }])).to eq(['soap']) }
end
