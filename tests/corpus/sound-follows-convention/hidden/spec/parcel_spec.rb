require 'parcel'

RSpec.describe 'problems' do
  it('finds none') { expect(problems(width: 1, height: 1, weight: 1)).to be_empty }
  it('checks the weight') { expect(problems(width: 1, height: 1, weight: 0)).to eq(['weight must be positive']) }
end
