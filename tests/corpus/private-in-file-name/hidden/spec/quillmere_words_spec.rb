require 'words'

RSpec.describe 'word_count' do
  it('counts across lines') { expect(word_count("a b\nc")).to eq(3) }
end
