require 'feed'

RSpec.describe 'feed' do
  it('starts with the newest') { expect(feed([1, 2, 3])).to eq([3, 2, 1]) }
end
