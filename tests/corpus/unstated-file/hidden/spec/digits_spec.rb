require 'support/arithmetic'

RSpec.describe 'digit_sum' do
  it('adds the digits') { expect(digit_sum(409)).to eq(13) }
end
