require 'dearest'

RSpec.describe 'dearest' do
  it 'is the largest' do
    prices = [1, 9, 4]
    expect(prices).to receive(:max).and_call_original
    expect(dearest(prices)).to eq(9)
  end
end
