require 'tags'

RSpec.describe 'tag_line' do
  it('sorts') { expect(tag_line(%w[b a])).to eq('a, b') }
end
