require 'mailing'

RSpec.describe 'recipients' do
  %w[b c d e].each do |other|
    it("lists a and #{other} once") { expect(recipients([['a', other], ['a']])).to eq(['a', other]) }
  end
end
